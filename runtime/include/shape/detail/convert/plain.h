// The plain kernels: C without vectors, an element at a time. They do any patch on any target, so
// they are also what the other kernels fall back on when a patch is smaller than their tile.
#ifndef SHAPE_DETAIL_CONVERT_PLAIN_H
#define SHAPE_DETAIL_CONVERT_PLAIN_H

#include <shape/detail/convert/scale.h>

// From this many bytes on, the C library's memcpy beats a loop over elements.
#define SHAPE_PLAIN_LONG_RUN 32

// Turns of `inner` that are taken together, so that their lines stay in the cache along `outer`.
#define SHAPE_PLAIN_BAND 32

SHAPE_KERNEL void shape_plain_fill_run(char *dst, shape_dtype to, ptrdiff_t count, uint64_t fill) {
  int bytes = shape_bytes_of(to);
  if (bytes == 1 || fill == 0) {
    SHAPE_MEMSET(dst, (unsigned char)fill, (size_t)(count * bytes));
    return;
  }
  for (ptrdiff_t i = 0; i < count; i++) shape_store_bits(dst + i * bytes, bytes, fill);
}

// Fills the padding on both sides of the `length` elements at `dst`.
SHAPE_KERNEL void shape_plain_pad(char *dst, shape_dtype to, ptrdiff_t length,
                                  const shape_patch *patch) {
  ptrdiff_t bytes = shape_bytes_of(to);
  if (patch->lead > 0)
    shape_plain_fill_run(dst - patch->lead * bytes, to, patch->lead, patch->values.fill);
  if (patch->padding > 0)
    shape_plain_fill_run(dst + length * bytes, to, patch->padding, patch->values.fill);
}

// Copies one run, whose first element takes the scale and bias at `pair`.
SHAPE_KERNEL void shape_plain_run(char *dst, shape_dtype to, const char *src, shape_dtype from,
                                  const shape_patch *patch, ptrdiff_t pair) {
  ptrdiff_t to_bytes = shape_bytes_of(to);
  ptrdiff_t from_bytes = shape_bytes_of(from);
  if (shape_only_moves(to, from, patch) && patch->run * to_bytes >= SHAPE_PLAIN_LONG_RUN) {
    size_t bytes = (size_t)(patch->run * to_bytes);
    SHAPE_HIDE(bytes); // for a known length gcc prefers a slower string instruction
    SHAPE_MEMCPY(dst, src, bytes);
    return;
  }
  for (ptrdiff_t i = 0; i < patch->run; i++)
    shape_convert_element(dst + i * to_bytes, to, src + i * from_bytes, from, patch,
                          pair + i * patch->run_scale);
}

// Copies a run at each turn of `inner` and `outer`.
SHAPE_KERNEL void shape_plain_plane(char *dst, shape_dtype to, const char *src, shape_dtype from,
                                    const shape_patch *patch, ptrdiff_t pair) {
  const shape_loop inner = patch->inner;
  const shape_loop outer = patch->outer;
  for (ptrdiff_t first = 0; first < inner.extent; first += SHAPE_PLAIN_BAND) {
    ptrdiff_t end = shape_least(first + SHAPE_PLAIN_BAND, inner.extent);
    for (ptrdiff_t j = 0; j < outer.extent; j++)
      for (ptrdiff_t i = first; i < end; i++) {
        char *target = dst + (j * outer.dst + i * inner.dst) * shape_bytes_of(to);
        const char *source = src + (j * outer.src + i * inner.src) * shape_bytes_of(from);
        shape_plain_run(target, to, source, from, patch, pair + j * outer.scale + i * inner.scale);
        if (!shape_pads_inner(patch)) shape_plain_pad(target, to, patch->run, patch);
      }
  }
  if (shape_pads_inner(patch))
    for (ptrdiff_t j = 0; j < outer.extent; j++)
      shape_plain_pad(dst + j * outer.dst * shape_bytes_of(to), to, inner.extent, patch);
}

// Does any patch.
SHAPE_KERNEL void shape_copy_plainly(void *dst, shape_dtype to, const void *src, shape_dtype from,
                                     const shape_patch *patch) {
  const shape_loop batch = patch->batch;
  const shape_loop across = patch->outer_next;
  const shape_loop down = patch->inner_next;
  // gcc cannot bound a thread's share, and warns of overruns if it knows the tensors' sizes.
  SHAPE_HIDE(dst);
  SHAPE_HIDE(src);
  for (ptrdiff_t n = 0; n < batch.extent; n++)
    for (ptrdiff_t j = 0; j < across.extent; j++)
      for (ptrdiff_t i = 0; i < down.extent; i++) {
        ptrdiff_t target = n * batch.dst + j * across.dst + i * down.dst;
        ptrdiff_t source = n * batch.src + j * across.src + i * down.src;
        ptrdiff_t pair = n * batch.scale + j * across.scale + i * down.scale;
        shape_plain_plane((char *)dst + target * shape_bytes_of(to), to,
                          (const char *)src + source * shape_bytes_of(from), from, patch, pair);
      }
}

// Writes the fill to a run at each turn of `inner`, `outer` and `batch`.
SHAPE_KERNEL void shape_fill_plainly(void *dst, shape_dtype to, const shape_patch *patch) {
  const shape_loop inner = patch->inner;
  const shape_loop outer = patch->outer;
  const shape_loop batch = patch->batch;
  SHAPE_HIDE(dst);
  for (ptrdiff_t n = 0; n < batch.extent; n++)
    for (ptrdiff_t j = 0; j < outer.extent; j++)
      for (ptrdiff_t i = 0; i < inner.extent; i++) {
        ptrdiff_t target = n * batch.dst + j * outer.dst + i * inner.dst;
        shape_plain_fill_run((char *)dst + target * shape_bytes_of(to), to, patch->run,
                             patch->values.fill);
      }
}

// A 32-bit processor without vectors is taken for a microcontroller, which has kernels of its own
// for generated code. Tests define this as 1 to run those on any processor.
#ifndef SHAPE_SMALL_CORE
#if !SHAPE_VECTOR_BYTES && SHAPE_COMPILES_VECTORS && SHAPE_FOLDS && UINTPTR_MAX == UINT32_MAX
#define SHAPE_SMALL_CORE 1
#else
#define SHAPE_SMALL_CORE 0
#endif
#endif

// What stands in for each kernel on a target without vectors, and for a patch that is too small.
#if SHAPE_SMALL_CORE
#include <shape/detail/convert/small/kernel.h>
#define shape_plain_copy_runs shape_small_copy
#else
#define shape_plain_copy_runs shape_copy_plainly
#endif
#define shape_plain_regroup shape_plain_copy_runs
#define shape_plain_transpose shape_plain_copy_runs
#define shape_plain_transpose_staged shape_plain_copy_runs
#define shape_plain_transpose_listed shape_plain_copy_runs

SHAPE_KERNEL void shape_plain_fill_runs(void *dst, shape_dtype to, const void *src,
                                        shape_dtype from, const shape_patch *patch) {
  (void)src, (void)from;
#if SHAPE_SMALL_CORE
  shape_small_fill(dst, to, patch);
#else
  shape_fill_plainly(dst, to, patch);
#endif
}

#endif
