// Times every contender on every case and writes the seconds as tab-separated values.
//
//   bench_convert_program OUT.tsv [TEXT]     only the cases whose label has TEXT in it
//
// Contenders take turns on the same buffers, and each keeps its best time. Each one's output is
// first compared with the generated code's, byte for byte.
#include "bench.h"
#include "cases.shape.h"
#include "convert/onednn.h"
#include "support/timing.h"

#include <shape/detail/algebra.h>

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NATIVE, BASELINE, COPY, ONEDNN, LOOPS, EIGEN, THREADS, MEMCPY, CONTENDERS };
enum { ROUNDS = 5, PAGE = 4096, BUFFER_BYTES = 16 << 20 };
static const char *const names[] = {"native", "baseline", "shape_copy", "onednn",
                                    "loops",  "eigen",    "threads",    "memcpy"};
static const double turn_seconds = 0.003;

typedef struct {
  int set;
  const char *group, *label;
  shape_tensor dst, src;
} bench_case;

typedef struct {
  int number;
  shape_tensor dst, src;
  size_t mean_bytes; // of the two tensors: copying that many moves as much as the conversion does
  onednn_reorder *reorder;
  atomic_int second_thread; // 1 while it has work, and -1 to end it
} contest;

static size_t tensor_bytes(const shape_tensor *tensor) {
  return (size_t)(shape_layout_padded_span(&tensor->layout) * shape_dtype_bytes(tensor->dtype));
}

static void *do_second_halves(void *context) {
  contest *c = context;
  for (int state; (state = c->second_thread) >= 0;) {
    if (state == 0) {
      sched_yield();
      continue;
    }
    bench_parts[c->number](c->dst.data, c->src.data, 1, 2);
    c->second_thread = 0;
  }
  return NULL;
}

static void run(contest *c, int contender) {
  void *dst = c->dst.data, *src = c->src.data;
  switch (contender) {
  case NATIVE: bench_native[c->number](dst, src); break;
  case BASELINE: bench_baseline[c->number](dst, src); break;
  case COPY: shape_copy(&c->dst, &c->src); break;
  case ONEDNN: onednn_run(c->reorder); break;
  case LOOPS: bench_loops[c->number](dst, src); break;
  case EIGEN: bench_eigen[c->number](dst, src); break;
  case MEMCPY: memcpy(dst, src, c->mean_bytes); break;
  default:
    c->second_thread = 1;
    bench_parts[c->number](dst, src, 0, 2);
    while (c->second_thread) sched_yield();
  }
}

// The best of a few runs, of which the first warms the caches.
static double take_turn(contest *c, int contender) {
  pthread_t thread;
  c->second_thread = 0;
  if (contender == THREADS && pthread_create(&thread, NULL, do_second_halves, c)) abort();
  double best = 1e9, start = timing_seconds(), now = start;
  for (int i = 0; i < 4 || now - start < turn_seconds; i++) {
    double before = now;
    run(c, contender);
    now = timing_seconds();
    if (now - before < best) best = now - before;
  }
  c->second_thread = -1;
  if (contender == THREADS) pthread_join(thread, NULL);
  return best;
}

// Leaves 0 for a contender that cannot do the case. Gives the one that is wrong, or -1.
static int time_contenders(contest *c, double *seconds, char *expected) {
  size_t bytes = tensor_bytes(&c->dst);
  for (int round = 0; round < ROUNDS; round++)
    for (int turn = 0; turn < CONTENDERS; turn++) {
      // What one leaves in the last cache helps or hinders the next, so the order changes.
      _Static_assert((CONTENDERS & (CONTENDERS - 1)) == 0, "an odd step must reach each one");
      int i = turn * (2 * round + 1) % CONTENDERS;
      if ((i == ONEDNN && !c->reorder) || (i == EIGEN && !bench_eigen[c->number])) continue;
      if (round == 0) memset(c->dst.data, 0xff, bytes);
      double time = take_turn(c, i);
      if (round == 0 || time < seconds[i]) seconds[i] = time;
      if (round == 0 && i == NATIVE) memcpy(expected, c->dst.data, bytes);
      if (round == 0 && i != MEMCPY && memcmp(expected, c->dst.data, bytes) != 0) return i;
    }
  return -1;
}

// Unaligned tensors start one element past a cache line. The two start half a page apart, as loads
// and stores at the same place in their pages slow some processors, memcpy most of all.
static bool measure(FILE *out, const bench_case *given, int number, bool aligned, char *memory) {
  contest c = {number, given->dst, given->src, 0, NULL, 0};
  uint64_t seed = 1;
  double seconds[CONTENDERS] = {0};
  c.src.data = memory + (aligned ? 0 : shape_dtype_bytes(c.src.dtype));
  c.dst.data = memory + BUFFER_BYTES + PAGE / 2 + (aligned ? 0 : shape_dtype_bytes(c.dst.dtype));
  c.mean_bytes = (tensor_bytes(&c.dst) + tensor_bytes(&c.src)) / 2;
  onednn_fill(c.src.data, c.src.dtype, (size_t)shape_layout_padded_span(&c.src.layout), &seed);
  c.reorder = onednn_make(&c.dst, &c.src);
  // Its fallback can take a thousand times as long as memcpy, which would swamp any mean.
  if (c.reorder && !onednn_is_jit(c.reorder)) {
    onednn_free(c.reorder);
    c.reorder = NULL;
  }
  int wrong = time_contenders(&c, seconds, memory + 2 * (size_t)BUFFER_BYTES);
  onednn_free(c.reorder);
  if (wrong >= 0) fprintf(stderr, "%s: %s gives other bytes\n", given->label, names[wrong]);
  fprintf(out, "%d\t%s\t%s\t%d\t%zu", given->set, given->group, given->label, aligned,
          c.mean_bytes);
  for (int i = 0; i < CONTENDERS; i++) fprintf(out, "\t%.4g", seconds[i]);
  fprintf(out, "\n");
  return wrong < 0;
}

int main(int argc, char **argv) {
  char *memory = aligned_alloc(PAGE, 3 * (size_t)BUFFER_BYTES), version[32];
  FILE *out = argc > 1 && memory ? fopen(argv[1], "w") : NULL;
  if (!out) {
    fprintf(stderr, "usage: %s OUT.tsv [TEXT]\n", argv[0]);
    free(memory);
    return 2;
  }
  memset(memory, 0, 3 * (size_t)BUFFER_BYTES);
  void *anywhere = memory;
#define CASE(number, set, group, label)                                                            \
  {set, group, label, cases_dst##number##_generic(anywhere), cases_src##number##_generic(anywhere)},
  const bench_case cases[] = {
#include "cases_list.inc"
  };
  onednn_version(version, sizeof version);
  fprintf(out, "%s\nset\tgroup\tlabel\taligned\tbytes", version);
  for (int i = 0; i < CONTENDERS; i++) fprintf(out, "\t%s", names[i]);
  fprintf(out, "\n");

  bool right = true;
  for (int i = 0; i < (int)(sizeof cases / sizeof *cases); i++)
    for (int aligned = 1; aligned >= 0 && (argc < 3 || strstr(cases[i].label, argv[2])); aligned--)
      if (!measure(out, &cases[i], i, aligned, memory)) right = false;
  free(memory);
  return fclose(out) || !right;
}
