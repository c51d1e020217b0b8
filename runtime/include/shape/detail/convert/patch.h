// A patch is the work of one call to a kernel: a few nested loops, and the planner's choice of
// tile. In generated code its fields are constants, and the kernel folds to code for just those.
//
// Take u8[h: 480, w: 640, c: 3] to f32[c: 3, h: 480, w: 640]. No two elements are neighbours on
// both sides, so `run` is 1. `inner` walks the 3 channels, with strides of 307,200 in the
// destination and 1 in the source. `outer` walks the 307,200 pixels, with strides of 1 and 3.
#ifndef SHAPE_DETAIL_CONVERT_PATCH_H
#define SHAPE_DETAIL_CONVERT_PATCH_H

#include <shape/detail/convert/target.h>
#include <shape/dtype.h>

#define SHAPE_CACHE_LINE 64

// Strides count elements, and may have either sign. An extent may be 0.
typedef struct shape_loop {
  ptrdiff_t extent;
  ptrdiff_t dst;   // the stride in the destination
  ptrdiff_t src;   // in the source
  ptrdiff_t scale; // in the arrays of scales and biases, so 0 unless it walks the scaled axis
} shape_loop;

// What the caller of a conversion gives besides the two tensors.
typedef struct shape_values {
  const float *scale;
  const float *bias; // NULL for zeros
  uint64_t fill;     // the bits of one element of the destination
} shape_values;

typedef struct shape_patch {
  ptrdiff_t run;       // elements that lie together on both sides and move as one item
  ptrdiff_t run_scale; // their stride in the arrays of scales and biases
  shape_loop inner;
  shape_loop inner_next; // continues `inner` in the destination
  shape_loop outer;
  shape_loop outer_next; // continues `outer` in the source
  shape_loop batch;

  // This many elements before and after each run get the fill. If shape_pads_inner says so, they
  // surround the whole of `inner` instead. A kernel's `dst` is the first element that it copies.
  ptrdiff_t lead;
  ptrdiff_t padding;

  bool is_scaled;
  shape_values values;

  // These are chosen for vectors of 64 bytes. Kernels cut them down to the vectors they have.
  int lanes;      // elements of a run, pixels, or columns of a strip, taken at once
  int tile_inner; // turns of `inner` in a tile
  int tile_outer; // turns of `outer` in a tile
} shape_patch;

SHAPE_KERNEL shape_loop shape_scaled_loop_of(ptrdiff_t extent, ptrdiff_t dst, ptrdiff_t src,
                                             ptrdiff_t scale) {
  shape_loop loop = {extent, dst, src, scale};
  return loop;
}

SHAPE_KERNEL shape_loop shape_loop_of(ptrdiff_t extent, ptrdiff_t dst, ptrdiff_t src) {
  return shape_scaled_loop_of(extent, dst, src, 0);
}

SHAPE_KERNEL shape_values shape_values_of(const float *scale, const float *bias, uint64_t fill) {
  shape_values values = {scale, bias, fill};
  return values;
}

// The same values, with the pair of scale and bias at `index` as the first.
SHAPE_KERNEL shape_values shape_values_at(shape_values values, ptrdiff_t index) {
  if (index == 0) return values;
  values.scale += index;
  if (values.bias) values.bias += index;
  return values;
}

// A patch of one run, to which the caller adds loops.
SHAPE_KERNEL shape_patch shape_patch_of(ptrdiff_t run) {
  shape_patch patch;
  patch.run = run;
  patch.run_scale = 0;
  patch.inner = shape_loop_of(1, 0, 0);
  patch.inner_next = shape_loop_of(1, 0, 0);
  patch.outer = shape_loop_of(1, 0, 0);
  patch.outer_next = shape_loop_of(1, 0, 0);
  patch.batch = shape_loop_of(1, 0, 0);
  patch.lead = 0;
  patch.padding = 0;
  patch.is_scaled = false;
  patch.values = shape_values_of(NULL, NULL, 0);
  patch.lanes = 1;
  patch.tile_inner = 1;
  patch.tile_outer = 1;
  return patch;
}

SHAPE_KERNEL bool shape_is_padded(const shape_patch *patch) {
  return patch->lead > 0 || patch->padding > 0;
}

// Whether the elements of `inner` lie together in the destination, with the padding around them.
SHAPE_KERNEL bool shape_pads_inner(const shape_patch *patch) {
  return shape_is_padded(patch) && patch->inner.dst == 1;
}

SHAPE_KERNEL ptrdiff_t shape_least(ptrdiff_t a, ptrdiff_t b) {
  return a < b ? a : b;
}

SHAPE_KERNEL ptrdiff_t shape_most(ptrdiff_t a, ptrdiff_t b) {
  return a > b ? a : b;
}

// Whether elements keep their bits, so that a kernel only moves them.
SHAPE_KERNEL bool shape_only_moves(shape_dtype to, shape_dtype from, const shape_patch *patch) {
  return to == from && !patch->is_scaled;
}

// Where a tile that would start at `start` does. One that sticks out at either end is moved back
// to overlap its neighbour, so no kernel has code for tails.
SHAPE_KERNEL ptrdiff_t shape_tile_start(ptrdiff_t start, ptrdiff_t tile, ptrdiff_t extent) {
  return shape_least(shape_most(start, 0), extent - tile);
}

// The turns of a loop that fall to one thread.
typedef struct shape_share {
  ptrdiff_t first;
  ptrdiff_t count;
} shape_share;

// A share is empty or has at least `grain` turns, which is no more than `extent`.
SHAPE_KERNEL shape_share shape_share_of(ptrdiff_t extent, ptrdiff_t grain, int part, int parts) {
  shape_share share = {0, 0};
  if (part < 0 || part >= parts) return share;
  ptrdiff_t each = extent / grain / parts, spare = extent / grain % parts;
  ptrdiff_t plain = parts - spare; // the last `spare` shares have one grain more
  share.first = (part * each + (part > plain ? part - plain : 0)) * grain;
  share.count = part == parts - 1 ? extent - share.first : (each + (part >= plain)) * grain;
  return share;
}

#endif
