// Times generated conversions and shape_copy against ggml's own row functions, which are loaded
// from the library that the argument names. Without one, only shapec is timed. The results must be
// equal.
#include "rows.shape.h"
#include "support/random.h"
#include "support/timing.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// As floats, one row stays in the first cache, some take 1 MiB, and many take 64 MiB.
enum { COUNT = ROWS_COUNT, SOME_ROWS = 64, MANY_ROWS = 4096, ROUNDS = 5, BATCH = 256 };
static const double TARGET = 1.2;

typedef void ggml_function(const void *src, void *dst, int64_t count);
typedef void row_function(void *dst, const void *src);

typedef struct {
  shape_dtype to, from;
  row_function *generated;
} job;

#define DEFINE_DECODER(dtype, name, ...)                                                           \
  static void from_##name(void *dst, const void *src) {                                            \
    rows_from_##name(dst, src);                                                                    \
  }
SHAPE_QUANTISED_DTYPES(DEFINE_DECODER)

static void to_q4_0(void *dst, const void *src) {
  rows_to_q4_0(dst, src);
}

static void to_q8_0(void *dst, const void *src) {
  rows_to_q8_0(dst, src);
}

#define DECODING_JOB(dtype, name, ...) {SHAPE_F32, dtype, from_##name},
static const job jobs[] = {SHAPE_QUANTISED_DTYPES(DECODING_JOB){SHAPE_Q4_0, SHAPE_F32, to_q4_0},
                           {SHAPE_Q8_0, SHAPE_F32, to_q8_0}};

static void *ggml;

// `format` has a %s for the type, whose k ggml writes as a capital.
static ggml_function *find_in_ggml(const char *format, shape_dtype dtype) {
  char name[64];
  snprintf(name, sizeof name, format, shape_dtype_name(dtype));
  char *k = strstr(name, "_k");
  if (k) k[1] = 'K';
  void *symbol = ggml ? dlsym(ggml, name) : NULL;
  ggml_function *function;
  memcpy((void *)&function, (const void *)&symbol, sizeof function);
  return function;
}

static size_t row_bytes(shape_dtype dtype) {
  return (size_t)(COUNT / shape_dtype_block(dtype)) * (size_t)shape_dtype_bytes(dtype);
}

static void copy_row(const job *j, void *dst, const void *src) {
  const shape_layout row = {.rank = 1, .extent = {COUNT}, .stride = {1}};
  const shape_tensor to = shape_tensor_from(dst, j->to, false, &row);
  const shape_tensor from = shape_tensor_from(src, j->from, true, &row);
  if (shape_copy(&to, &from) != SHAPE_OK) abort();
}

// memset is the floor: no decoder can write many rows faster.
typedef enum { MEMSET, GENERATED, GENERIC, PEER, CONTENDERS } contender;

static void do_row(const job *j, contender who, ggml_function *peer, char *to, const char *from) {
  if (who == MEMSET) memset(to, 1, row_bytes(j->to));
  if (who == GENERATED) j->generated(to, from);
  if (who == GENERIC) copy_row(j, to, from);
  if (who == PEER) peer(from, to, COUNT);
}

static int compare_times(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// Nanoseconds for each value, over MANY_ROWS rows, of which `distinct` differ. It is the median of
// short batches, so that an interruption spoils only one.
static double time_rows(const job *j, contender who, ggml_function *peer, char *dst,
                        const char *src, size_t distinct) {
  enum { BATCHES = MANY_ROWS / BATCH };
  size_t to_bytes = row_bytes(j->to), from_bytes = row_bytes(j->from);
  double seconds[BATCHES];
  for (size_t batch = 0; batch < BATCHES; batch++) {
    double start = timing_seconds();
    for (size_t i = batch * BATCH; i < (batch + 1) * BATCH; i++)
      do_row(j, who, peer, dst + i % distinct * to_bytes, src + i % distinct * from_bytes);
    seconds[batch] = timing_seconds() - start;
  }
  qsort(seconds, BATCHES, sizeof *seconds, compare_times);
  return seconds[BATCHES / 2] * 1e9 / (double)(COUNT * BATCH);
}

static bool report(const job *j, char *dst, const char *src, size_t distinct) {
  bool decodes = j->to == SHAPE_F32;
  ggml_function *peer = decodes ? find_in_ggml("dequantize_row_%s", j->from)
                                : find_in_ggml("quantize_row_%s_ref", j->to);
  static float first_row[COUNT];
  double best[CONTENDERS] = {1e9, 1e9, 1e9, 1e9};
  for (int round = 0; round < ROUNDS; round++)
    for (contender who = MEMSET; who < (peer ? CONTENDERS : PEER); who++) {
      double time = time_rows(j, who, peer, dst, src, distinct);
      if (time < best[who]) best[who] = time;
      if (who == GENERATED) memcpy(first_row, dst, row_bytes(j->to));
      if (who != MEMSET && memcmp((const char *)first_row, dst, row_bytes(j->to)) != 0)
        return false;
    }
  printf("%-4s to %-4s %5zu %7.3f %9.3f %11.3f", shape_dtype_name(j->from), shape_dtype_name(j->to),
         distinct, best[MEMSET], best[GENERATED], best[GENERIC]);
  double speed = best[PEER] / best[GENERATED];
  if (peer) printf(" %7.3f %6.2fx", best[PEER], speed);
  if (peer && decodes) printf("  %s", speed >= TARGET ? "met" : "MISSED");
  printf("\n");
  return true;
}

// Rows of a type, all alike. Without ggml, blocks are bytes that give ordinary scales.
static void make_source(char *src, shape_dtype dtype) {
  static float values[COUNT];
  uint64_t seed = 1;
  for (int i = 0; i < COUNT; i++) values[i] = (float)random_between(&seed, -1000, 1000) / 999;
  size_t bytes = row_bytes(dtype);
  ggml_function *quantise = find_in_ggml("quantize_row_%s_ref", dtype);
  if (dtype == SHAPE_F32)
    memcpy(src, values, bytes);
  else if (quantise)
    quantise(values, src, COUNT);
  else
    for (size_t i = 0; i < bytes; i++) src[i] = (char)random_between(&seed, 0x20, 0x3f);
  for (size_t row = 1; row < MANY_ROWS; row++) memcpy(src + row * bytes, src, bytes);
}

int main(int argc, char **argv) {
  if (argc > 1) ggml = dlopen(argv[1], RTLD_NOW);
  if (argc > 1 && !ggml) {
    fprintf(stderr, "%s\n", dlerror());
    return EXIT_FAILURE;
  }
  char *src = malloc(MANY_ROWS * row_bytes(SHAPE_F32));
  char *dst = malloc(MANY_ROWS * row_bytes(SHAPE_F32));
  bool ok = src && dst;

  printf("Rows of %d values at -O2, ns per value. Target: decoding %.1fx as fast as ggml.\n", COUNT,
         TARGET);
  if (!ggml) printf("Set SHAPEC_GGML_LIBRARY to a libggml-base.so to time it too.\n");
  printf("%-12s %5s %7s %9s %11s %7s %7s\n", "", "rows", "memset", "convert", "shape_copy", "ggml",
         "speed");
  for (size_t i = 0; ok && i < sizeof jobs / sizeof *jobs; i++) {
    make_source(src, jobs[i].from);
    ok = report(&jobs[i], dst, src, 1) && report(&jobs[i], dst, src, SOME_ROWS) &&
         report(&jobs[i], dst, src, MANY_ROWS);
    if (!ok) fprintf(stderr, "the results differ\n");
  }
  free(src);
  free(dst);
  return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
