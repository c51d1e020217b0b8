// The geometry of regrouping, which is the same for every width of vectors.
//
// `outer` walks pixels and `inner` their channels. A side's slots are the items from one pixel to
// the next: 3 for RGB, 4 for RGBA even if only RGB is wanted, and 1 if each channel is a plane of
// its own. The kernel takes a block of pixels at a time: it sorts their channels into planes,
// converts each plane, and interleaves the planes again if the destination has more than one slot.
//
// The source may run backwards along its pixels, its channels or both. `outer_next` and `batch` are
// any two further loops, and each of their turns is called a row.
#ifndef SHAPE_DETAIL_CONVERT_PIXELS_H
#define SHAPE_DETAIL_CONVERT_PIXELS_H

#include <shape/detail/convert/scaling.h>
#include <shape/detail/convert/sweep.h>

#define SHAPE_MOST_SLOTS 8

typedef struct shape_block_plan {
  int count; // pixels that a block sorts: a plane of them fills whole vectors
  int kept;  // of which it loads and stores this many, so that a row can be shorter than a block
  int depth; // vectors of each plane that are sorted together
  int channels;
  int most_channels; // a constant even in shape_copy's kernels, where `channels` is not

  int src_item; // bytes
  int src_slots;
  int first_slot; // that of channel 0, counted from the pixel's lowest channel
  int slot_step;  // from one channel to the next
  bool is_backwards;

  int dst_item;
  int dst_slots;
  int lead; // slots before channel 0

  bool uses_tables;   // each channel is converted by a table of its results
  bool converts_last; // whole pixels are converted, after the planes have been interleaved
  bool sorts;         // false if those pixels are just the source's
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

SHAPE_KERNEL bool shape_rows_share_scales(const shape_patch *patch) {
  return patch->outer_next.scale == 0 && patch->batch.scale == 0;
}

// Decides when in a block's work its elements are converted. Items that grow are interleaved while
// they are still small.
SHAPE_KERNEL void shape_plan_converting(shape_block_plan *block, const shape_patch *patch,
                                        shape_dtype to, shape_dtype from, bool has_tables) {
  bool is_simple = block->kept == block->count && patch->run == 1 && patch->outer.scale == 0;
  block->uses_tables = has_tables && is_simple && shape_rows_share_scales(patch) &&
                       shape_suits_table(to, from, patch->is_scaled);

  bool has_whole_pixels = block->dst_slots > 1 && block->dst_slots == block->channels;
  bool may_convert_last =
      is_simple && has_whole_pixels && !block->uses_tables && !shape_only_moves(to, from, patch);
  bool keeps_order =
      block->src_slots == block->dst_slots && block->slot_step == 1 && !block->is_backwards;
  block->converts_last = may_convert_last && (keeps_order || block->dst_item > block->src_item);
  block->sorts = !(block->converts_last && keeps_order);
}

// The block for vectors of `width` bytes, on a path that can or cannot look up bytes and tables.
SHAPE_KERNEL shape_block_plan shape_block_plan_of(const shape_patch *patch, shape_dtype to,
                                                  shape_dtype from, int width, bool looks_up,
                                                  bool has_tables) {
  shape_block_plan block;
  int run = (int)patch->run;
  int src_step = (int)patch->outer.src / run;
  block.channels = (int)patch->inner.extent;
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
  block.count = width * block.depth / (int)shape_least(block.src_item, block.dst_item);
  block.kept = (int)shape_least(patch->lanes, block.count);
  shape_plan_converting(&block, patch, to, from, has_tables);

  SHAPE_REQUIRE(block.src_slots >= 1 && block.src_slots <= SHAPE_MOST_SLOTS);
  SHAPE_REQUIRE(block.dst_slots >= 1 && block.dst_slots <= SHAPE_MOST_SLOTS);
  SHAPE_REQUIRE(block.channels <= block.most_channels && block.src_item <= 8);
  SHAPE_REQUIRE(block.dst_slots == 1 || block.dst_item <= 8);
  SHAPE_REQUIRE(block.dst_slots == 1 ||
                block.dst_slots == patch->lead + block.channels + patch->padding);
  SHAPE_REQUIRE(patch->run_scale == 0 && (patch->outer.scale == 0 || run == 1));
  SHAPE_REQUIRE(patch->outer.scale == 0 || block.kept == block.count);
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

// Whether a block loads slots after the last that it wants. The source's last pixel may lack those.
SHAPE_KERNEL bool shape_block_overreads(const shape_block_plan *block) {
  int reach = block->slot_step < 0 ? block->first_slot : (block->channels - 1) * block->slot_step;
  return block->src_slots > 1 && reach + 1 < block->src_slots;
}

SHAPE_KERNEL ptrdiff_t shape_forward_reach(shape_loop loop) {
  return shape_most((loop.extent - 1) * loop.src, 0);
}

// The elements from the first of a patch to just past the highest that it has in the source.
SHAPE_KERNEL ptrdiff_t shape_source_end(const shape_patch *patch) {
  return patch->run + shape_forward_reach(patch->inner) + shape_forward_reach(patch->outer) +
         shape_forward_reach(patch->outer_next) + shape_forward_reach(patch->batch);
}

// Copies what there is of a block of `bytes` bytes at `src` to `spare`, and clears the rest.
SHAPE_KERNEL void shape_copy_to_spare(char *spare, const char *src, ptrdiff_t bytes,
                                      ptrdiff_t existing) {
  SHAPE_HIDE(existing); // for a bounded length gcc prefers a string instruction, which is slower
  SHAPE_MEMCPY(spare, src, (size_t)existing);
  SHAPE_MEMSET(spare + existing, 0, (size_t)(bytes - existing));
}

// The scales and biases of whole pixels, for as many elements as a vector may start at or reach.
typedef struct shape_pixel_pairs {
  float scales[SHAPE_MOST_SLOTS + SHAPE_MOST_FLOATS];
  float biases[SHAPE_MOST_SLOTS + SHAPE_MOST_FLOATS];
} shape_pixel_pairs;

// The scaling of whole pixels, whose channel 0 takes the scale and bias at `pair`.
SHAPE_KERNEL shape_scaling shape_pixel_scaling(shape_pixel_pairs *pairs, const shape_patch *patch,
                                               int channels, ptrdiff_t pair) {
  shape_scaling scaling = shape_scaling_of(patch, pair, 0);
  if (patch->inner.scale == 0) return scaling;
  for (int i = 0; i < channels + SHAPE_MOST_FLOATS; i++) {
    ptrdiff_t own = pair + i % channels * patch->inner.scale;
    pairs->scales[i] = patch->values.scale[own];
    pairs->biases[i] = shape_bias_at(&patch->values, own);
  }
  scaling.stride = 1;
  scaling.bias_stride = 1;
  scaling.scales = pairs->scales;
  scaling.biases = pairs->biases;
  scaling.period = channels;
  return scaling;
}

#endif
