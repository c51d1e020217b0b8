// The contenders of the benchmark. Each table has an entry for every case.
#ifndef SHAPEC_BENCH_CONVERT_BENCH_H
#define SHAPEC_BENCH_CONVERT_BENCH_H

#include <shape/shape.h>

SHAPE_BEGIN_C

typedef void bench_function(void *dst, const void *src);
typedef void bench_part(void *dst, const void *src, int part, int parts);

extern bench_function *const bench_native[];
extern bench_function *const bench_baseline[];
extern bench_part *const bench_parts[];
extern bench_function *const bench_loops[];
extern bench_function *const bench_eigen[]; // NULL where a shuffle cannot do it

SHAPE_END_C

#endif
