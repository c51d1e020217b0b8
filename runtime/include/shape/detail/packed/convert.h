// What a generated header includes if it converts to or from a packed type. Its conversions fill in
// a shape_packed_job, or call a decoder or an encoder themselves where one run is all there is.
#ifndef SHAPE_DETAIL_PACKED_CONVERT_H
#define SHAPE_DETAIL_PACKED_CONVERT_H

#include <shape/detail/packed/rows.h>

// A thread's share of one run, which begins on a block of any type.
SHAPE_KERNEL shape_share shape_share_of_run(ptrdiff_t count, int part, int parts) {
  return shape_share_of(count, shape_clamp(count, 1, SHAPE_CHUNK_VALUES), part, parts);
}

// The patch that casts one piece of a chunk, an element at a time.
SHAPE_KERNEL shape_patch shape_patch_of_piece(shape_loop loop, bool is_scaled,
                                              shape_values values) {
  shape_patch patch = shape_patch_of(1);
  patch.inner = loop;
  patch.is_scaled = is_scaled;
  patch.values = values;
  return patch;
}

// The same in vectors, for a piece that lies together on both sides.
SHAPE_KERNEL shape_patch shape_patch_of_dense_piece(ptrdiff_t count, bool is_scaled,
                                                    ptrdiff_t run_scale) {
  shape_patch patch = shape_patch_of(count);
  patch.is_scaled = is_scaled;
  patch.run_scale = run_scale;
  patch.lanes = 16;
  return patch;
}

// Defines a shape_caster between two plain types, for pieces with any strides.
#define SHAPE_DEFINE_CASTER(name, to, from, is_scaled)                                             \
  SHAPE_FUNCTION void name(void *context, void *dst, const void *src, shape_loop loop,             \
                           shape_values values) {                                                  \
    const shape_patch patch = shape_patch_of_piece(loop, is_scaled, values);                       \
    (void)context;                                                                                 \
    shape_copy_plainly(dst, to, src, from, &patch);                                                \
  }

// Defines one for pieces that always lie together. `run_scale` is 1 if each of their elements has a
// scale of its own, and otherwise 0.
#define SHAPE_DEFINE_DENSE_CASTER(name, to, from, is_scaled, run_scale)                            \
  SHAPE_KERNEL shape_patch name##_patch(const ptrdiff_t *count) {                                  \
    return shape_patch_of_dense_piece(*count, is_scaled, run_scale);                               \
  }                                                                                                \
  SHAPE_DEFINE_TASK(name##_task, copy_runs, to, from, name##_patch)                                \
  SHAPE_FUNCTION void name(void *context, void *dst, const void *src, shape_loop loop,             \
                           shape_values values) {                                                  \
    (void)context;                                                                                 \
    name##_task(dst, src, &loop.extent, values);                                                   \
  }

#endif
