// What the benchmark's C files offer. Each table has an entry for every case.
#ifndef SHAPEC_BENCH_CONVERT_BENCH_H
#define SHAPEC_BENCH_CONVERT_BENCH_H

#include <shape/shape.h>

SHAPE_BEGIN_C

#define BENCH_GREY 114.0F // around a letterbox
#define BENCH_LONGEST_WINDOW 1024

// No contender's compiler sees these values.
extern float bench_scale[3], bench_bias[3]; // of colours
extern float bench_pcm_scale[1], bench_zero[1];
extern float bench_window[BENCH_LONGEST_WINDOW];

typedef void bench_function(void *dst, const void *src);

extern bench_function *const bench_plain[];  // generated code at plain -O2
extern bench_function *const bench_native[]; // and with -march=native
extern bench_function *const bench_loops[];

// The same for an earlier release, with NULL for what it may not know.
extern bench_function *const bench_earlier_plain[];
extern bench_function *const bench_earlier_native[];

// Describes a case's buffers as generic tensors.
extern void (*const bench_tensors[])(shape_tensor *to, shape_tensor *from, void *dst,
                                     const void *src);

// Makes bench_plain use vectors of at most `bytes`. False if it has no choice of just that many.
bool bench_limit_path(int bytes);

SHAPE_END_C

#endif
