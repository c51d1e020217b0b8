// The kernel that splits, interleaves, repacks and mirrors pixels, for one vector width.
// ../pixels.h explains its terms. The buffers of planes here are only a way to name parts of
// vectors: in an optimised build they stay in registers.
#ifdef SHAPE_WIDTH

// The most bytes in a plane of a block, when items grow or shrink eightfold.
enum { SHAPE_V(plane_bytes) = 8 * (SHAPE_WIDTH < 32 ? 32 : SHAPE_WIDTH) };

// Loads a block whose channels are planes already, `stride` bytes apart. `src` is its first pixel.
SHAPE_VECTOR_KERNEL void SHAPE_V(load_planes)(char *planes, const char *src, ptrdiff_t stride,
                                              const shape_block_plan *block) {
  const SHAPE_VECTOR zero = {0};
  ptrdiff_t bytes = (ptrdiff_t)block->count * block->src_item;
  SHAPE_UNROLL
  for (int c = 0; c < block->most_channels; c++) {
    SHAPE_UNROLL
    for (ptrdiff_t i = 0; i < bytes; i += SHAPE_WIDTH) {
      SHAPE_VECTOR vector = zero;
      bool is_kept = c < block->channels && i < (ptrdiff_t)block->kept * block->src_item;
      ptrdiff_t offset = block->is_backwards ? block->src_item - SHAPE_WIDTH - i : i;
      if (is_kept) vector = SHAPE_V(load)(src + c * stride + offset);
      if (block->is_backwards) vector = SHAPE_V(reverse)(vector, block->src_item, block->looks_up);
      SHAPE_V(store)(planes + c * bytes + i, vector);
    }
  }
}

// Loads a block of whole pixels, and sorts it into planes. `src` is its lowest byte.
SHAPE_VECTOR_KERNEL void SHAPE_V(load_pixels)(char *planes, const char *src,
                                              const shape_block_plan *block) {
  const int slots = block->src_slots;
  const int depth = block->depth;
  ptrdiff_t bytes = (ptrdiff_t)block->count * block->src_item;
  SHAPE_UNROLL
  for (ptrdiff_t first = 0; first < bytes; first += (ptrdiff_t)depth * SHAPE_WIDTH) {
    SHAPE_VECTOR v[2 * SHAPE_MOST_SLOTS];
    SHAPE_UNROLL
    for (int i = 0; i < slots * depth; i++)
      v[i] = SHAPE_V(load)(src + first * slots + (ptrdiff_t)i * SHAPE_WIDTH);
    SHAPE_V(split)(v, slots, depth, block->src_item);

    SHAPE_UNROLL
    for (int i = 0; i < slots * depth; i++) {
      int c = i / depth;
      int slot = block->first_slot + c * block->slot_step;
      if (slot < 0 || slot >= slots) continue;
      SHAPE_VECTOR vector = v[slot * depth + i % depth];
      ptrdiff_t offset = first + (ptrdiff_t)(i % depth) * SHAPE_WIDTH;
      if (block->is_backwards) {
        vector = SHAPE_V(reverse)(vector, block->src_item, block->looks_up);
        offset = bytes - SHAPE_WIDTH - offset;
      }
      SHAPE_V(store)(planes + c * bytes + offset, vector);
    }
  }
}

// Interleaves a block's planes, with `fill` in the other slots, and stores the pixels that it
// keeps.
SHAPE_VECTOR_KERNEL void SHAPE_V(store_pixels)(char *dst, const char *planes, uint64_t fill,
                                               const shape_block_plan *block) {
  const int slots = block->dst_slots;
  const int depth = block->depth;
  ptrdiff_t bytes = (ptrdiff_t)block->count * block->dst_item;
  ptrdiff_t kept_bytes = (ptrdiff_t)block->kept * block->dst_item * slots;
  SHAPE_UNROLL
  for (ptrdiff_t first = 0; first < bytes; first += (ptrdiff_t)depth * SHAPE_WIDTH) {
    SHAPE_VECTOR v[2 * SHAPE_MOST_SLOTS];
    SHAPE_UNROLL
    for (int i = 0; i < slots * depth; i++) {
      int c = i / depth - block->lead;
      ptrdiff_t offset = first + (ptrdiff_t)(i % depth) * SHAPE_WIDTH;
      if (c >= 0 && c < block->channels)
        v[i] = SHAPE_V(load)(planes + c * bytes + offset);
      else
        v[i] = SHAPE_V(repeat)(fill);
    }
    SHAPE_V(interleave)(v, slots, depth, block->dst_item);

    SHAPE_UNROLL
    for (int i = 0; i < slots * depth; i++) {
      ptrdiff_t offset = first * slots + (ptrdiff_t)i * SHAPE_WIDTH;
      int length = (int)shape_least(kept_bytes - offset, SHAPE_WIDTH);
      if (length > 0) SHAPE_V(store_first)(dst + offset, v[i], length);
    }
  }
}

// Converts the planes of the block at pixel `first` of a row, and stores them at `dst`.
SHAPE_VECTOR_KERNEL void SHAPE_V(store_block)(char *dst, shape_dtype to, const char *planes,
                                              shape_dtype from, const shape_patch *patch,
                                              const shape_block_plan *block,
                                              const shape_scaling *scalings, ptrdiff_t first) {
  SHAPE_ALIGNAS(16) char converted[SHAPE_MOST_SLOTS * SHAPE_V(plane_bytes)];
  ptrdiff_t src_bytes = (ptrdiff_t)block->count * block->src_item;
  ptrdiff_t dst_bytes = (ptrdiff_t)block->count * block->dst_item;
  bool is_planar = block->dst_slots == 1;
  bool is_direct = is_planar && block->kept == block->count;
  SHAPE_UNROLL
  for (int c = 0; c < block->most_channels; c++) {
    if (c >= block->channels) continue;
    char *plane = dst + c * patch->inner.dst * shape_bytes_of(to);
    char *buffer = converted + c * dst_bytes;
    SHAPE_V(cast)(is_direct ? plane : buffer, to, planes + c * src_bytes, from,
                  block->count * (int)patch->run, shape_scaling_from(scalings[c], first));
    if (is_planar && !is_direct)
      SHAPE_AT_WIDTH(block->dst_width, move_first, plane, buffer, block->kept * block->dst_item);
  }
  if (is_planar) return;
  uint64_t fill = shape_fill_word(patch->values.fill, to);
  char *pixels = dst - patch->lead * shape_bytes_of(to);
  SHAPE_AT_WIDTH(block->dst_width, store_pixels, pixels, converted, fill, block);
}

// One row, whose first element lies `start` bytes from `src`, the first element of the patch.
SHAPE_VECTOR_KERNEL void SHAPE_V(regroup_row)(char *dst, shape_dtype to, const char *src,
                                              ptrdiff_t start, shape_dtype from,
                                              const shape_patch *patch,
                                              const shape_block_plan *block,
                                              const shape_scaling *scalings) {
  SHAPE_ALIGNAS(16) char spare[SHAPE_MOST_SLOTS * SHAPE_V(plane_bytes)];
  const shape_loop pixel = patch->outer;
  const shape_bounds bounds = shape_bounds_of(patch, from);
  ptrdiff_t pixel_bytes = pixel.src * shape_bytes_of(from);
  ptrdiff_t block_bytes = (ptrdiff_t)block->count * block->src_slots * block->src_item;
  // From the first element of a block to its lowest byte.
  ptrdiff_t to_lowest = shape_least((block->count - 1) * pixel_bytes, 0) -
                        (ptrdiff_t)block->first_slot * block->src_item;

  ptrdiff_t skew = shape_block_skew(dst - patch->lead * shape_bytes_of(to), block, pixel.extent);
  shape_sweep sweep = shape_sweep_of(skew, block->kept, pixel.extent);
  do {
    SHAPE_ALIGNAS(16) char planes[SHAPE_MOST_SLOTS * SHAPE_V(plane_bytes)];
    ptrdiff_t offset = start + sweep.start * pixel_bytes;
    if (block->src_slots == 1) {
      ptrdiff_t stride = patch->inner.src * shape_bytes_of(from);
      SHAPE_AT_WIDTH(block->src_width, load_planes, planes, src + offset, stride, block);
    } else {
      offset += to_lowest;
      bool is_outside = offset < bounds.low || offset + block_bytes > bounds.high;
      const char *pixels = spare;
      if (shape_block_overreads(block) && SHAPE_UNLIKELY(is_outside))
        shape_copy_in_bounds(spare, src, offset, block_bytes, bounds);
      else
        pixels = src + offset;
      SHAPE_AT_WIDTH(block->src_width, load_pixels, planes, pixels, block);
    }
    char *target = dst + sweep.start * pixel.dst * shape_bytes_of(to);
    SHAPE_V(store_block)(target, to, planes, from, patch, block, scalings, sweep.start);
  } while (shape_sweep_next(&sweep));
}

SHAPE_VECTOR_KERNEL void SHAPE_V(regroup)(void *dst, shape_dtype to, const void *src,
                                          shape_dtype from, const shape_patch *patch) {
  const shape_block_plan block = shape_block_plan_of(patch, to, from, SHAPE_WIDTH, SHAPE_LOOKS_UP);
#if SHAPE_WIDTH == 64 && !SHAPE_DISPATCHES && !defined(__AVX512VBMI__)
  // Without VBMI there is no look-up across 64 bytes.
  if (shape_odd_part(block.src_slots) > 1 || shape_odd_part(block.dst_slots) > 1) {
    shape_v32_regroup(dst, to, src, from, patch);
    return;
  }
#endif
  const shape_loop rows = patch->outer_next;
  const shape_loop batch = patch->batch;
  shape_scaling scalings[SHAPE_MOST_SLOTS];
  bool rows_differ = rows.scale != 0 || batch.scale != 0;
  shape_scale_channels(scalings, patch, &block, 0);
  SHAPE_HIDE(dst);
  SHAPE_HIDE(src);
  for (ptrdiff_t n = 0; n < batch.extent; n++)
    for (ptrdiff_t j = 0; j < rows.extent; j++) {
      char *row = (char *)dst + (n * batch.dst + j * rows.dst) * shape_bytes_of(to);
      ptrdiff_t start = (n * batch.src + j * rows.src) * shape_bytes_of(from);
      if (rows_differ)
        shape_scale_channels(scalings, patch, &block, n * batch.scale + j * rows.scale);
      SHAPE_V(regroup_row)(row, to, (const char *)src, start, from, patch, &block, scalings);
    }
}

#endif
