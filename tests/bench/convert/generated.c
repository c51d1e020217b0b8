// The generated conversions. This is compiled once for each table, whose name is BENCH_TABLE.
#include "bench.h"
#include "cases.shape.h"

#ifdef BENCH_TABLE
#define CASE(number, set, group, label)                                                            \
  static void run##number(void *dst, const void *src) {                                            \
    cases_run##number(dst, src);                                                                   \
  }
#else
#define CASE(number, set, group, label)                                                            \
  static void run##number(void *dst, const void *src, int part, int parts) {                       \
    cases_run##number##_part(dst, src, part, parts);                                               \
  }
#endif
#include "cases_list.inc"
#undef CASE

#define CASE(number, set, group, label) run##number,
#ifdef BENCH_TABLE
bench_function *const BENCH_TABLE[] = {
#else
bench_part *const bench_parts[] = {
#endif
#include "cases_list.inc"
};
