// The kernel that splits, interleaves, repacks and mirrors pixels, for one vector width.
// ../pixels.h explains its terms. The buffers of planes here are mostly a way to name parts of
// vectors: in an optimised build they stay in registers.
#ifdef SHAPE_WIDTH

// The most bytes in a plane of a block, when items grow or shrink eightfold. The narrowest path may
// sort two vectors of each.
enum { SHAPE_V(plane_bytes) = 8 * SHAPE_WIDTH * (SHAPE_WIDTH == 16 ? 2 : 1) };

// The vector `offset` bytes into the `bytes` bytes at `src`, with zeros for any that lie beyond.
SHAPE_VECTOR_KERNEL SHAPE_VECTOR SHAPE_V(load_within)(const char *src, ptrdiff_t offset,
                                                      ptrdiff_t bytes) {
  const SHAPE_VECTOR zero = {0};
  if (offset >= bytes) return zero;
  return SHAPE_V(load_first)(src + offset, (int)shape_least(bytes - offset, SHAPE_WIDTH));
}

// Stores the vector that lies `offset` bytes into a plane as the source has it.
SHAPE_VECTOR_KERNEL void SHAPE_V(put_in_plane)(char *plane, ptrdiff_t offset, SHAPE_VECTOR vector,
                                               const shape_block_plan *block) {
  if (block->is_backwards) {
    vector = SHAPE_V(reverse)(vector, block->src_item, SHAPE_LOOKS_UP);
    offset = (ptrdiff_t)block->count * block->src_item - SHAPE_WIDTH - offset;
  }
  SHAPE_V(store)(plane + offset, vector);
}

// Loads a block into planes. `src` is its lowest byte: that of channel 0 if the source has planes
// already, which then lie `stride` bytes apart.
SHAPE_VECTOR_KERNEL void SHAPE_V(load_block)(char *planes, const char *src, ptrdiff_t stride,
                                             const shape_block_plan *block) {
  const int slots = block->src_slots;
  const int depth = block->depth;
  const int vectors = depth * (slots == 1 ? block->most_channels : slots);
  ptrdiff_t plane_bytes = (ptrdiff_t)block->count * block->src_item;
  ptrdiff_t kept_bytes = (ptrdiff_t)block->kept * block->src_item * slots;
  SHAPE_UNROLL
  for (ptrdiff_t first = 0; first < plane_bytes; first += (ptrdiff_t)depth * SHAPE_WIDTH) {
    SHAPE_VECTOR v[2 * SHAPE_MOST_SLOTS];
    SHAPE_UNROLL
    for (int i = 0; i < vectors; i++) {
      const char *start = src;
      ptrdiff_t offset = first * slots + (ptrdiff_t)i * SHAPE_WIDTH;
      if (slots == 1) {
        start += shape_least(i / depth, block->channels - 1) * stride;
        offset = first + (ptrdiff_t)(i % depth) * SHAPE_WIDTH;
      }
      v[i] = SHAPE_V(load_within)(start, offset, kept_bytes);
    }
#if SHAPE_NEON_64
    // The loads above are then unused, and an optimised build drops them.
    if (shape_v16_moves_slots(slots, kept_bytes - first * slots))
      shape_v16_load_slots(v, src + first * slots, slots, block->src_item);
    else
      shape_v16_split(v, slots, depth, block->src_item, kept_bytes - first * slots);
#else
    SHAPE_V(split)(v, slots, depth, block->src_item, kept_bytes - first * slots);
#endif

    SHAPE_UNROLL
    for (int i = 0; i < vectors; i++) {
      int c = i / depth;
      int slot = block->first_slot + c * block->slot_step;
      if (slot < 0 || slot * depth >= vectors) continue;
      ptrdiff_t offset = first + (ptrdiff_t)(i % depth) * SHAPE_WIDTH;
      SHAPE_V(put_in_plane)(planes + c * plane_bytes, offset, v[slot * depth + i % depth], block);
    }
  }
}

// Interleaves planes of items of `item` bytes, with `fill` in the other slots, and stores the
// pixels that the block keeps.
SHAPE_VECTOR_KERNEL void SHAPE_V(store_pixels)(char *dst, const char *planes, int item,
                                               uint64_t fill, const shape_block_plan *block) {
  const int slots = block->dst_slots;
  const int depth = block->depth;
  ptrdiff_t plane_bytes = (ptrdiff_t)block->count * item;
  ptrdiff_t kept_bytes = (ptrdiff_t)block->kept * item * slots;
  SHAPE_UNROLL
  for (ptrdiff_t first = 0; first < plane_bytes; first += (ptrdiff_t)depth * SHAPE_WIDTH) {
    SHAPE_VECTOR v[2 * SHAPE_MOST_SLOTS];
    SHAPE_UNROLL
    for (int i = 0; i < slots * depth; i++) {
      int c = i / depth - block->lead;
      ptrdiff_t offset = first + (ptrdiff_t)(i % depth) * SHAPE_WIDTH;
      if (c >= 0 && c < block->channels)
        v[i] = SHAPE_V(load)(planes + c * plane_bytes + offset);
      else
        v[i] = SHAPE_V(repeat)(fill);
    }
#if SHAPE_NEON_64
    // Pixels that have yet to be converted had better stay in registers.
    if (!block->converts_last && shape_v16_moves_slots(slots, kept_bytes - first * slots)) {
      shape_v16_store_slots(dst + first * slots, v, slots, item);
      continue;
    }
#endif
    SHAPE_V(interleave)(v, slots, depth, item);

    SHAPE_UNROLL
    for (int i = 0; i < slots * depth; i++) {
      ptrdiff_t offset = first * slots + (ptrdiff_t)i * SHAPE_WIDTH;
      int length = (int)shape_least(kept_bytes - offset, SHAPE_WIDTH);
      if (length > 0) SHAPE_V(store_first)(dst + offset, v[i], length);
    }
  }
}

// Converts `pixels` of each of a block's planes, or as many parts of its whole pixels, to places
// that lie `stride` bytes apart.
SHAPE_VECTOR_KERNEL void SHAPE_V(convert_planes)(char *dst, ptrdiff_t stride, shape_dtype to,
                                                 const char *planes, shape_dtype from, int pixels,
                                                 const shape_block_plan *block,
                                                 const shape_scaling *scalings, ptrdiff_t first) {
  int count = pixels * block->src_item / shape_bytes_of(from);
  SHAPE_UNROLL
  for (ptrdiff_t c = 0; c < block->most_channels; c++)
    if (c < block->channels)
      SHAPE_V(convert)(dst + c * stride, to, planes + c * block->count * block->src_item, from,
                       count, shape_scaling_from(scalings[c], first));
}

// Does the block that begins with pixel `first` of its row. `src` is as load_block takes it.
SHAPE_VECTOR_KERNEL void SHAPE_V(regroup_block)(char *dst, shape_dtype to, const char *src,
                                                shape_dtype from, const shape_patch *patch,
                                                const shape_block_plan *block,
                                                const shape_scaling *scalings, ptrdiff_t first) {
  SHAPE_ALIGNAS(16) char planes[(SHAPE_MOST_SLOTS + 1) * SHAPE_V(plane_bytes)];
  SHAPE_ALIGNAS(16) char between[SHAPE_MOST_SLOTS * SHAPE_V(plane_bytes)];
  const char *sorted = src;
  if (block->sorts) {
    SHAPE_V(load_block)(planes, src, patch->inner.src * shape_bytes_of(from), block);
    sorted = planes;
  }
  if (block->is_backwards && block->kept < block->count) {
    // The pixels that it keeps are now at the end of each plane, so a whole one reaches the next.
    ptrdiff_t plane_bytes = (ptrdiff_t)block->count * block->src_item;
    SHAPE_MEMSET(planes + block->channels * plane_bytes, 0, (size_t)plane_bytes);
    sorted += (ptrdiff_t)(block->count - block->kept) * block->src_item;
  }
  if (block->sorts && block->converts_last) {
    SHAPE_V(store_pixels)(between, planes, block->src_item, 0, block);
    sorted = between;
  }

  // Casts take a power of two of elements. Where that is not just what the destination wants, they
  // go to `between`, in whole vectors.
  bool is_planar = block->dst_slots == 1;
  bool is_direct = is_planar ? shape_is_power_of_two(block->kept) : block->converts_last;
  ptrdiff_t between_stride = (ptrdiff_t)block->count * block->dst_item;
  ptrdiff_t dst_stride = is_planar ? patch->inner.dst * shape_bytes_of(to) : between_stride;
  int pixels = is_planar ? shape_next_power_of_two(block->kept) : block->count;
  if (!is_direct) pixels = (int)shape_most(pixels, SHAPE_WIDTH / block->dst_item);
  SHAPE_V(convert_planes)(is_direct ? dst : between, is_direct ? dst_stride : between_stride, to,
                          sorted, from, pixels, block, scalings, block->converts_last ? 0 : first);
  if (is_direct) return;

  if (is_planar) {
    SHAPE_UNROLL
    for (ptrdiff_t c = 0; c < block->channels; c++)
      SHAPE_V(move_first)(dst + c * dst_stride, between + c * between_stride,
                          block->kept * block->dst_item);
  } else {
    uint64_t fill = shape_fill_word(patch->values.fill, to);
    SHAPE_V(store_pixels)(dst - patch->lead * shape_bytes_of(to), between, block->dst_item, fill,
                          block);
  }
}

#if SHAPE_NEON_64
// Does the bursts of a row that begin at the sweep's block, and moves the sweep past them. `src` is
// the lowest byte of the row's first block.
SHAPE_VECTOR_KERNEL void shape_v16_regroup_bursts(char *dst, shape_dtype to, const char *src,
                                                  shape_dtype from, const shape_patch *patch,
                                                  const shape_block_plan *block,
                                                  const shape_scaling *scalings,
                                                  shape_sweep *sweep) {
  // Only a row's highest block can reach past the source. Going forwards, it is never in a burst.
  if (block->is_backwards && shape_block_overreads(block)) return;
  ptrdiff_t dst_step = patch->outer.dst * shape_bytes_of(to);
  ptrdiff_t src_step = patch->outer.src * shape_bytes_of(from);
  ptrdiff_t pixel_bytes = block->most_channels * shape_most(block->src_item, block->dst_item);
  const int length = shape_burst_length(block->count * pixel_bytes);
  ptrdiff_t first = sweep->start;
  dst += first * dst_step;
  src += first * src_step;
  for (ptrdiff_t left = shape_sweep_take_bursts(sweep, length); left > 0; left--) {
    SHAPE_UNROLL
    for (int i = 0; i < length; i++) {
      shape_v16_regroup_block(dst, to, src, from, patch, block, scalings, first);
      dst += block->kept * dst_step;
      src += block->kept * src_step;
      first += block->kept;
    }
  }
}
#endif

// One row. The patch has no source from `end` on.
SHAPE_VECTOR_KERNEL void SHAPE_V(regroup_row)(char *dst, shape_dtype to, const char *src,
                                              shape_dtype from, const char *end,
                                              const shape_patch *patch,
                                              const shape_block_plan *block,
                                              const shape_scaling *scalings) {
  SHAPE_ALIGNAS(16) char spare[SHAPE_MOST_SLOTS * SHAPE_V(plane_bytes)];
  const shape_loop pixel = patch->outer;
  ptrdiff_t pixel_bytes = pixel.src * shape_bytes_of(from);
  ptrdiff_t block_bytes = (ptrdiff_t)block->kept * block->src_slots * block->src_item;
  // From the first element of a block to its lowest byte.
  ptrdiff_t to_lowest = shape_least((block->kept - 1) * pixel_bytes, 0) -
                        (ptrdiff_t)block->first_slot * block->src_item;

  ptrdiff_t skew = shape_block_skew(dst - patch->lead * shape_bytes_of(to), block, pixel.extent);
  shape_sweep sweep = shape_sweep_of(skew, block->kept, pixel.extent);
  do {
#if SHAPE_NEON_64
    shape_v16_regroup_bursts(dst, to, src + to_lowest, from, patch, block, scalings, &sweep);
#endif
    char *target = dst + sweep.start * pixel.dst * shape_bytes_of(to);
    const char *source = src + (sweep.start * pixel_bytes + to_lowest);
    if (shape_block_overreads(block) && SHAPE_UNLIKELY(end - source < block_bytes)) {
      shape_copy_to_spare(spare, source, block_bytes, end - source);
      source = spare;
    }
    SHAPE_V(regroup_block)(target, to, source, from, patch, block, scalings, sweep.start);
  } while (shape_sweep_next(&sweep));
}

// What the scalings of a row refer to.
typedef struct SHAPE_V(scaling_room) {
  SHAPE_ALIGNAS(64) char tables[SHAPE_HAS_TABLES ? SHAPE_MOST_SLOTS : 1][512];
  shape_pixel_pairs pairs;
} SHAPE_V(scaling_room);

// The scaling of each plane, or each part, in a row that begins with the scale and bias at `pair`.
SHAPE_VECTOR_KERNEL void SHAPE_V(scale_row)(shape_scaling *scalings, SHAPE_V(scaling_room) * room,
                                            shape_dtype to, shape_dtype from,
                                            const shape_patch *patch, const shape_block_plan *block,
                                            ptrdiff_t pair) {
  if (block->converts_last)
    scalings[0] = shape_pixel_scaling(&room->pairs, patch, block->dst_slots, pair);
  SHAPE_UNROLL
  for (int c = 0; c < block->most_channels; c++) {
    if (block->converts_last) {
      scalings[c] = shape_scaling_from(scalings[0], (ptrdiff_t)c * block->count);
    } else if (c > 0 && (patch->inner.scale == 0 || c >= block->channels)) {
      scalings[c] = scalings[0];
    } else {
      scalings[c] = shape_scaling_of(patch, pair + c * patch->inner.scale, patch->outer.scale);
      if (SHAPE_HAS_TABLES && block->uses_tables)
        SHAPE_V(tabulate)(&scalings[c], room->tables[c], to, from);
    }
  }
}

SHAPE_VECTOR_KERNEL void SHAPE_V(regroup)(void *dst, shape_dtype to, const void *src,
                                          shape_dtype from, const shape_patch *patch) {
  const shape_block_plan block =
      shape_block_plan_of(patch, to, from, SHAPE_WIDTH, SHAPE_LOOKS_UP, SHAPE_HAS_TABLES);
#if SHAPE_WIDTH == 64 && !SHAPE_LOOKS_UP_ACROSS
  if (shape_odd_part(block.src_slots) > 1 || shape_odd_part(block.dst_slots) > 1) {
    shape_v32_regroup(dst, to, src, from, patch);
    return;
  }
#endif
  const shape_loop rows = patch->outer_next;
  const shape_loop batch = patch->batch;
  shape_scaling scalings[SHAPE_MOST_SLOTS];
  SHAPE_V(scaling_room) room;
  SHAPE_V(scale_row)(scalings, &room, to, from, patch, &block, 0);
  SHAPE_HIDE(dst);
  SHAPE_HIDE(src);
  const char *end = (const char *)src + shape_source_end(patch) * shape_bytes_of(from);
  for (ptrdiff_t n = 0; n < batch.extent; n++)
    for (ptrdiff_t j = 0; j < rows.extent; j++) {
      char *target = (char *)dst + (n * batch.dst + j * rows.dst) * shape_bytes_of(to);
      const char *source =
          (const char *)src + (n * batch.src + j * rows.src) * shape_bytes_of(from);
      ptrdiff_t pair = n * batch.scale + j * rows.scale;
      if (!shape_rows_share_scales(patch))
        SHAPE_V(scale_row)(scalings, &room, to, from, patch, &block, pair);
      SHAPE_V(regroup_row)(target, to, source, from, end, patch, &block, scalings);
    }
}

#endif
