// Sums the elements of several views in two ways: run by run with the iterator, and with a call to
// shape_index for each element. The elements are integers, so that the sums must agree exactly and
// the additions cost little.
#include "support/random.h"
#include "support/timing.h"

#include <shape/shape.h>

#include <stdio.h>

enum { ROUNDS = 25, TARGET = 10, N = 4, C = 24, H = 57, W = 61 };

typedef struct {
  const char *name;
  shape_tensor tensor;
  shape_order order;
} walk;

static uint32_t sum_by_runs(const walk *w) {
  uint32_t sum = 0;
  shape_iterator run;
  if (shape_iterator_init(&run, &w->tensor, w->order)) return 0;
  while (shape_iterator_next(&run)) {
    const uint32_t *values = run.data;
    for (size_t i = 0; i < run.count; i++) sum += values[i];
  }
  return sum;
}

// Every view here has four axes, so this side gets plain nested loops.
static uint32_t sum_by_index(const walk *w) {
  const shape_layout *layout = &w->tensor.layout;
  const uint32_t *values = w->tensor.data;
  uint32_t sum = 0;
  int64_t at[4];
  for (at[0] = 0; at[0] < layout->extent[0]; at[0]++)
    for (at[1] = 0; at[1] < layout->extent[1]; at[1]++)
      for (at[2] = 0; at[2] < layout->extent[2]; at[2]++)
        for (at[3] = 0; at[3] < layout->extent[3]; at[3]++)
          sum += values[shape_index(layout->stride, at, 4, 0)];
  return sum;
}

static uint32_t time_sum(uint32_t (*sum)(const walk *), const walk *w, double *best) {
  double start = timing_seconds();
  uint32_t result = sum(w);
  double seconds = timing_seconds() - start;
  if (seconds < *best) *best = seconds;
  return result;
}

static bool report(const walk *w) {
  double by_runs = 1e9, by_index = 1e9;
  int64_t count;
  if (shape_count(w->tensor.layout.extent, 4, &count)) return false;
  for (int round = 0; round < ROUNDS; round++)
    if (time_sum(sum_by_runs, w, &by_runs) != time_sum(sum_by_index, w, &by_index)) return false;
  double ratio = by_index / by_runs, scale = 1e9 / (double)count;
  printf("%-36s %9.2f %12.2f %7.1fx  %s\n", w->name, by_runs * scale, by_index * scale, ratio,
         ratio >= (double)TARGET ? "met" : "MISSED");
  return true;
}

int main(void) {
  static uint32_t values[N * C * H * W];
  uint64_t seed = 1;
  for (size_t i = 0; i < sizeof values / sizeof *values; i++)
    values[i] = (uint32_t)random_next(&seed);
  shape_tensor all;
  if (shape_tensor_init(&all, values, sizeof values, SHAPE_U32, (int64_t[]){N, C, H, W}, 4))
    return 1;

  walk walks[] = {
      {"dense", all, SHAPE_INDEX_ORDER},
      {"cropped rows", all, SHAPE_INDEX_ORDER},
      {"rows of 3", all, SHAPE_INDEX_ORDER},
      {"every second column (runs of 1)", all, SHAPE_INDEX_ORDER},
      {"permuted, index order (runs of 1)", all, SHAPE_INDEX_ORDER},
      {"permuted, memory order", all, SHAPE_MEMORY_ORDER},
  };
  const int nhwc[] = {0, 2, 3, 1};
  if (shape_view_slice(&walks[1].tensor, 3, 5, 50) || shape_view_slice(&walks[2].tensor, 3, 1, 4) ||
      shape_view_every(&walks[3].tensor, 3, 2) || shape_view_permute(&walks[4].tensor, nhwc) ||
      shape_view_permute(&walks[5].tensor, nhwc))
    return 1;

  printf("Walking u32[%d, %d, %d, %d], ns per element. Target: %dx as fast as shape_index.\n", N, C,
         H, W, TARGET);
  printf("%-36s %9s %12s %8s\n", "view", "iterator", "shape_index", "ratio");
  for (size_t i = 0; i < sizeof walks / sizeof *walks; i++) {
    if (report(&walks[i])) continue;
    fprintf(stderr, "%s: the sums differ\n", walks[i].name);
    return 1;
  }
  return 0;
}
