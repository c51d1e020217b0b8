// The generated conversions. This is compiled once for each table, whose name is BENCH_TABLE.
#include "bench.h"
#include "cases.shape.h"

#include "cases_calls.inc"

#ifdef BENCH_LIMITS_PATH
bool bench_limit_path(int bytes) {
#if SHAPE_DISPATCHES
  int widest = shape_ask_processor();
  *shape_known_path() = bytes < widest ? bytes : widest;
  return bytes <= widest;
#else
  (void)bytes;
  return false;
#endif
}
#endif
