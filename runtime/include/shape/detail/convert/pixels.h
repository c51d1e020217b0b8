// The geometry of regrouping, which is the same for every width of vectors.
//
// `outer` walks pixels and `inner` their channels. A side's slots are the items from one pixel to
// the next: 3 for RGB, 4 for RGBA even if only RGB is wanted, and 1 if each channel is a plane of
// its own. The kernel takes a block of pixels at a time: it sorts their channels into planes, casts
// each plane, and interleaves the planes again if the destination has more than one slot.
//
// The source may run backwards along its pixels, its channels or both. `outer_next` and `batch` are
// any two further loops, and each of their turns is called a row.
#ifndef SHAPE_DETAIL_CONVERT_PIXELS_H
#define SHAPE_DETAIL_CONVERT_PIXELS_H

#include <shape/detail/convert/scale.h>
#include <shape/detail/convert/sweep.h>

#define SHAPE_MOST_SLOTS 8

typedef struct shape_block_plan {
  int count; // pixels that a block sorts: a power of two
  int kept;  // of which it stores this many, so that a row can be shorter than a block
  int depth; // vectors of each plane that are sorted together
  int channels;
  int most_channels; // a constant even in shape_copy's kernels, where `channels` is not
  bool looks_up;     // the path can permute the bytes of a vector

  int src_item; // bytes
  int src_slots;
  int src_width;  // bytes of the vectors that sort the source
  int first_slot; // that of channel 0, counted from the pixel's lowest channel
  int slot_step;  // from one channel to the next
  bool is_backwards;

  int dst_item;
  int dst_slots;
  int dst_width;
  int lead; // slots before channel 0
} shape_block_plan;

// What is left of `slots` when every factor of 2 is taken out.
SHAPE_KERNEL int shape_odd_part(int slots) {
  return slots >> __builtin_ctz((unsigned)slots);
}

// The number that undoes a multiplication by `odd`, modulo 64 or a smaller power of two. An odd
// number is its own inverse modulo 8, and one step of Newton's method doubles those 3 bits.
SHAPE_KERNEL int shape_inverse_of(int odd) {
  return (odd * (2 - odd * odd)) & 63;
}

// `value` is from 1 to 64.
SHAPE_KERNEL int shape_next_power_of_two(int value) {
  return 1 << (31 - __builtin_clz(2U * (unsigned)value - 1U));
}

// The block for vectors of `width` bytes.
SHAPE_KERNEL shape_block_plan shape_block_plan_of(const shape_patch *patch, shape_dtype to,
                                                  shape_dtype from, int width, bool looks_up) {
  shape_block_plan block;
  int run = (int)patch->run;
  int src_step = (int)patch->outer.src / run;
  block.channels = (int)patch->inner.extent;
  block.looks_up = looks_up;
  block.is_backwards = src_step < 0;
  block.src_slots = block.is_backwards ? -src_step : src_step;
  block.src_item = run * shape_bytes_of(from);
  bool steps_in_pixel = block.src_slots > 1 && patch->inner.src != 0;
  block.slot_step = steps_in_pixel ? (int)(patch->inner.src / run) : 1;
  block.first_slot = block.slot_step < 0 ? (1 - block.channels) * block.slot_step : 0;
  block.dst_slots = (int)patch->outer.dst / run;
  block.dst_item = run * shape_bytes_of(to);
  block.lead = (int)patch->lead;
  block.most_channels = (int)shape_most(block.src_slots, block.dst_slots);

  bool has_odd_side = shape_odd_part(block.src_slots) > 1 || shape_odd_part(block.dst_slots) > 1;
  block.depth = has_odd_side && !looks_up ? 2 : 1;
  // Even in the narrower type, a plane fills `depth` vectors of 16 bytes up to `width`.
  int item = (int)shape_least(block.src_item, block.dst_item);
  int wanted = (int)shape_most(shape_next_power_of_two(patch->lanes), 16 * block.depth / item);
  block.count = (int)shape_least(wanted, width * block.depth / item);
  block.kept = (int)shape_least(patch->lanes, block.count);
  block.src_width = (int)shape_least(block.count * block.src_item, width);
  block.dst_width = (int)shape_least(block.count * block.dst_item, width);

  SHAPE_REQUIRE(block.src_slots >= 1 && block.src_slots <= SHAPE_MOST_SLOTS);
  SHAPE_REQUIRE(block.dst_slots >= 1 && block.dst_slots <= SHAPE_MOST_SLOTS);
  SHAPE_REQUIRE(block.channels <= block.most_channels && block.src_item <= 8);
  SHAPE_REQUIRE(block.dst_slots == 1 || block.dst_item <= 8);
  SHAPE_REQUIRE(block.dst_slots == 1 ||
                block.dst_slots == patch->lead + block.channels + patch->padding);
  SHAPE_REQUIRE(block.src_slots > 1 || block.kept * block.src_item % block.src_width == 0);
  SHAPE_REQUIRE(patch->run_scale == 0);
  SHAPE_REQUIRE(patch->outer.scale == 0 || (run == 1 && block.kept == block.count));
  return block;
}

// The pixels by which the second block of a row must be early for its stores to be aligned.
SHAPE_KERNEL ptrdiff_t shape_block_skew(const void *dst, const shape_block_plan *block,
                                        ptrdiff_t pixels) {
  if (block->kept < block->count) return 0;
  int odd = shape_odd_part(block->dst_slots);
  ptrdiff_t items = shape_skew(dst, block->dst_item, block->count, pixels);
  return items * shape_inverse_of(odd) % block->count / (block->dst_slots / odd);
}

// The scaling of each channel in a row whose first element takes the scale and bias at `pair`.
SHAPE_KERNEL void shape_scale_channels(shape_scaling *scalings, const shape_patch *patch,
                                       const shape_block_plan *block, ptrdiff_t pair) {
  SHAPE_UNROLL
  for (int c = 0; c < block->most_channels; c++) {
    ptrdiff_t own = shape_least(c, block->channels - 1) * patch->inner.scale;
    scalings[c] = shape_scaling_of(patch, pair + own, patch->outer.scale);
  }
}

// Whether a block loads more than the channels that it wants: slots that are dropped, or pixels
// past the end of a short row. At either end of the source those bytes may not exist.
SHAPE_KERNEL bool shape_block_overreads(const shape_block_plan *block) {
  if (block->src_slots == 1) return false;
  int reach = block->slot_step < 0 ? block->first_slot : (block->channels - 1) * block->slot_step;
  bool drops_last_slot = reach + 1 < block->src_slots;
  return drops_last_slot || block->kept < block->count;
}

// Offsets in bytes from the first element of a patch: `low` is the lowest of its source, and `high`
// is just past the highest.
typedef struct shape_bounds {
  ptrdiff_t low, high;
} shape_bounds;

SHAPE_KERNEL void shape_bounds_add(shape_bounds *bounds, shape_loop loop, shape_dtype from) {
  ptrdiff_t reach = (loop.extent - 1) * loop.src * shape_bytes_of(from);
  bounds->low += shape_least(reach, 0);
  bounds->high += shape_most(reach, 0);
}

SHAPE_KERNEL shape_bounds shape_bounds_of(const shape_patch *patch, shape_dtype from) {
  shape_bounds bounds = {0, patch->run * shape_bytes_of(from)};
  shape_bounds_add(&bounds, patch->inner, from);
  shape_bounds_add(&bounds, patch->outer, from);
  shape_bounds_add(&bounds, patch->outer_next, from);
  shape_bounds_add(&bounds, patch->batch, from);
  return bounds;
}

// Copies the `bytes` bytes at `offset` from `src` to `spare`, with zeros for those out of bounds.
SHAPE_KERNEL void shape_copy_in_bounds(char *spare, const char *src, ptrdiff_t offset,
                                       ptrdiff_t bytes, shape_bounds bounds) {
  ptrdiff_t low = shape_most(offset, bounds.low);
  size_t inside = (size_t)(shape_least(offset + bytes, bounds.high) - low);
  size_t all = (size_t)bytes;
  // For a bounded length gcc prefers a string instruction, which is slow to start.
  SHAPE_HIDE(inside);
  SHAPE_HIDE(all);
  SHAPE_MEMSET(spare, 0, all);
  SHAPE_MEMCPY(spare + (low - offset), src + low, inside);
}

#endif
