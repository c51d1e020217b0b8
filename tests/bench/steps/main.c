// Times each network both ways, in turn, and prints the ratio of the best times.
#include "contenders.h"
#include "support/timing.h"

#include <stdio.h>
#include <string.h>

enum { MOST_BYTES = 1 << 17, ROUNDS = 300, CALLS = 10 };

typedef struct network {
  const char *name;
  contender *through_run, *by_hand;
} network;

static _Alignas(64) float memory[MOST_BYTES / sizeof(float)];
static net_weights weights;

static void fill(float *values, size_t count) {
  for (size_t i = 0; i < count; i++) values[i] = (float)(i * 7 % 23) * 0.37F - 4;
}

static bool agree(const network *n) {
  static unsigned char expected[MOST_BYTES];
  fill(memory, MOST_BYTES / sizeof(float));
  n->by_hand(memory, &weights);
  memcpy(expected, memory, MOST_BYTES);
  fill(memory, MOST_BYTES / sizeof(float));
  n->through_run(memory, &weights);
  return memcmp(expected, (const unsigned char *)memory, MOST_BYTES) == 0;
}

static void time_once(contender *function, double *best) {
  double start = timing_seconds();
  for (int i = 0; i < CALLS; i++) function(memory, &weights);
  double seconds = timing_seconds() - start;
  if (seconds < *best) *best = seconds;
}

int main(void) {
  static const network networks[] = {{"convolution", run_convolutions, hand_convolutions},
                                     {"depthwise, i8", run_depthwises, hand_depthwises},
                                     {"pooling", run_pools, hand_pools},
                                     {"add in place", run_sums, hand_sums}};
  _Static_assert(NET_POOLS_BYTES <= MOST_BYTES, "the largest arena fits");
  fill(weights.first.data, NET_WEIGHTS_FIRST_TENSOR_COUNT);
  fill(weights.second.data, NET_WEIGHTS_SECOND_TENSOR_COUNT);
  for (int i = 0; i < NET_WEIGHTS_WIDE_TENSOR_COUNT; i++) weights.wide.data[i] = (int8_t)(i % 31);
  for (int i = 0; i < NET_WEIGHTS_NARROW_TENSOR_COUNT; i++) weights.narrow.data[i] = (int8_t)i;
  for (size_t i = 0; i < sizeof networks / sizeof *networks; i++) {
    const network *n = &networks[i];
    if (!agree(n)) {
      fprintf(stderr, "%s: the results differ\n", n->name);
      return 1;
    }
    double through_run = 1e9, by_hand = 1e9;
    for (int round = 0; round < ROUNDS; round++) {
      time_once(n->through_run, &through_run);
      time_once(n->by_hand, &by_hand);
    }
    printf("%s\t%.3f\n", n->name, through_run / by_hand);
  }
  return 0;
}
