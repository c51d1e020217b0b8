// Kernels for runs of elements that lie together on both sides, down to runs of one. They can do
// any conversion, so they also stand in for the other kernels where there are no vectors.
#ifndef SHAPE_DETAIL_CONVERT_RUNS_H
#define SHAPE_DETAIL_CONVERT_RUNS_H

#include <shape/detail/convert/plain.h>
#include <shape/detail/convert/vector.h>

// From this many bytes on, the C library's memcpy repays its call.
#define SHAPE_LONG_RUN (SHAPE_VECTOR_BYTES >= 64 ? 4096 : SHAPE_VECTOR_BYTES ? 512 : 32)

SHAPE_KERNEL void shape_zero_run(char *dst, ptrdiff_t bytes) {
#if SHAPE_VECTOR_BYTES
  // gcc would clear a block 16 bytes at a time, whatever vectors it has.
  if (__builtin_constant_p(bytes) && (bytes == 32 || bytes == 64)) {
    const char zeros[64] = {0};
    shape_cast_lanes(dst, SHAPE_U8, zeros, SHAPE_U8, (int)bytes);
    return;
  }
  // Padding is short, and a call of memset for each run would take longer than the run.
  if (!__builtin_constant_p(bytes) && bytes >= 16 && bytes <= 64) {
    const shape_v16_i32 zero = {0};
    shape_v16_store(dst, zero);
    shape_v16_store(dst + bytes - 16, zero);
    if (bytes <= 32) return;
    shape_v16_store(dst + 16, zero);
    shape_v16_store(dst + bytes - 32, zero);
    return;
  }
#endif
  SHAPE_MEMSET(dst, 0, (size_t)bytes);
}

SHAPE_KERNEL void shape_copy_run(char *dst, shape_dtype to, const char *src, shape_dtype from,
                                 ptrdiff_t run, int lanes) {
  ptrdiff_t to_bytes = shape_bytes_of(to), from_bytes = shape_bytes_of(from);
  if (to == from && run * to_bytes >= SHAPE_LONG_RUN) {
    size_t bytes = (size_t)(run * to_bytes);
    SHAPE_HIDE(bytes); // for a known length gcc prefers a slower string instruction
    SHAPE_MEMCPY(dst, src, bytes);
    return;
  }
#if SHAPE_VECTOR_BYTES
  if (to == from && run < 2 * (ptrdiff_t)lanes) {
    ptrdiff_t last = (run - lanes) * to_bytes;
    shape_cast_lanes(dst, to, src, to, lanes);
    if (last) shape_cast_lanes(dst + last, to, src + last, to, lanes);
    return;
  }
  shape_sweep i = shape_sweep_of(shape_skew(dst, to_bytes, lanes, run), lanes, run);
  do shape_cast_lanes(dst + i.start * to_bytes, to, src + i.start * from_bytes, from, lanes);
  while (shape_sweep_next(&i));
#else
  (void)lanes;
  for (ptrdiff_t i = 0; i < run; i++)
    shape_cast_element(dst + i * to_bytes, to, src + i * from_bytes, from);
#endif
}

// Copies a run at each step of `batch`, `outer` and `inner`. With a `tile_inner` above 1, all of
// `outer` is done for that many steps of `inner` before the next ones.
SHAPE_KERNEL void shape_copy_runs(void *dst, shape_dtype to, const void *src, shape_dtype from,
                                  const shape_patch *patch) {
  const shape_loop inner = patch->inner, outer = patch->outer, batch = patch->batch;
  ptrdiff_t to_bytes = shape_bytes_of(to), from_bytes = shape_bytes_of(from);
  ptrdiff_t tile = patch->tile_inner > 1 ? patch->tile_inner : inner.extent;
  // gcc cannot bound a thread's share, and warns of overruns if it knows the tensors' sizes.
  SHAPE_HIDE(dst);
  SHAPE_HIDE(src);
  for (ptrdiff_t n = 0; n < batch.extent; n++)
    for (ptrdiff_t first = 0; first < inner.extent; first += tile)
      for (ptrdiff_t j = 0; j < outer.extent; j++) {
        char *target = (char *)dst + (n * batch.dst + j * outer.dst) * to_bytes;
        const char *source = (const char *)src + (n * batch.src + j * outer.src) * from_bytes;
        for (ptrdiff_t i = first, end = shape_least(first + tile, inner.extent); i < end; i++) {
          char *run = target + i * inner.dst * to_bytes;
          // A whole block takes fewer stores to clear than its tail.
          if (patch->padding) shape_zero_run(run, (patch->run + patch->padding) * to_bytes);
          shape_copy_run(run, to, source + i * inner.src * from_bytes, from, patch->run,
                         patch->lanes);
        }
      }
}

SHAPE_KERNEL void shape_zero_runs(void *dst, shape_dtype to, const shape_patch *patch) {
  const shape_loop inner = patch->inner, outer = patch->outer, batch = patch->batch;
  ptrdiff_t bytes = shape_bytes_of(to);
  SHAPE_HIDE(dst);
  for (ptrdiff_t n = 0; n < batch.extent; n++)
    for (ptrdiff_t j = 0; j < outer.extent; j++)
      for (ptrdiff_t i = 0; i < inner.extent; i++)
        shape_zero_run((char *)dst + (n * batch.dst + j * outer.dst + i * inner.dst) * bytes,
                       patch->run * bytes);
}

#endif
