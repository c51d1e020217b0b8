// The kernels for runs of elements that lie together on both sides, down to runs of one. They take
// any strides in `inner`, `outer` and `batch`, so they do whatever no other kernel fits.
#ifdef SHAPE_WIDTH

// From this many bytes on, the C library's memcpy and memset repay their call.
enum { SHAPE_V(long_run) = SHAPE_WIDTH == 64 ? 4096 : 512 };

// Fills `bytes` bytes with a word of shape_fill_word's. They are at least a vector.
SHAPE_VECTOR_KERNEL void SHAPE_V(fill_vectors)(char *dst, shape_dtype to, ptrdiff_t bytes,
                                               uint64_t word) {
  SHAPE_VECTOR vector = SHAPE_V(repeat)(word);
  ptrdiff_t element = shape_bytes_of(to);
  ptrdiff_t skew = shape_skew(dst, element, SHAPE_WIDTH / element, bytes / element) * element;
  SHAPE_V(store)(dst, vector);
  for (ptrdiff_t i = SHAPE_WIDTH - skew; i < bytes - SHAPE_WIDTH; i += SHAPE_WIDTH) {
    SHAPE_HIDE(i); // or the loop may become a call of memset
    SHAPE_V(store)(dst + i, vector);
  }
  if (bytes > SHAPE_WIDTH) SHAPE_V(store)(dst + bytes - SHAPE_WIDTH, vector);
}

// Fills fewer bytes than a vector has, with two stores that may overlap.
SHAPE_VECTOR_KERNEL void SHAPE_V(fill_short)(char *dst, ptrdiff_t bytes, uint64_t word) {
#if SHAPE_WIDTH == 16
  SHAPE_UNROLL
  for (int log = 3; log >= 0; log--) {
    ptrdiff_t half = 1 << log;
    if (bytes >> log != 1) continue;
    SHAPE_MEMCPY(dst, &word, (size_t)half);
    SHAPE_MEMCPY(dst + bytes - half, &word, (size_t)half);
  }
#else
  if (bytes < SHAPE_HALF_WIDTH) {
    SHAPE_HALF(fill_short)(dst, bytes, word);
    return;
  }
  SHAPE_HALF(store)(dst, SHAPE_HALF(repeat)(word));
  SHAPE_HALF(store)(dst + bytes - SHAPE_HALF_WIDTH, SHAPE_HALF(repeat)(word));
#endif
}

SHAPE_VECTOR_KERNEL void SHAPE_V(fill_run)(char *dst, shape_dtype to, ptrdiff_t count,
                                           uint64_t fill) {
  ptrdiff_t bytes = count * shape_bytes_of(to);
  uint64_t word = shape_fill_word(fill, to);
  bool repeats_one_byte = word == shape_fill_word(fill & 0xff, SHAPE_U8);
  if (bytes < SHAPE_WIDTH) {
    SHAPE_V(fill_short)(dst, bytes, word);
  } else if (bytes >= SHAPE_V(long_run) && repeats_one_byte) {
    SHAPE_HIDE(bytes); // for a known length gcc prefers a slower string instruction
    SHAPE_MEMSET(dst, (unsigned char)fill, (size_t)bytes);
  } else {
    SHAPE_V(fill_vectors)(dst, to, bytes, word);
  }
}

// Writes the fill to a run at each turn of `inner`, `outer` and `batch`. There is no source.
SHAPE_VECTOR_KERNEL void SHAPE_V(fill_runs)(void *dst, shape_dtype to, const void *src,
                                            shape_dtype from, const shape_patch *patch) {
  const shape_loop inner = patch->inner;
  const shape_loop outer = patch->outer;
  const shape_loop batch = patch->batch;
  (void)src, (void)from;
  SHAPE_HIDE(dst);
  for (ptrdiff_t n = 0; n < batch.extent; n++)
    for (ptrdiff_t j = 0; j < outer.extent; j++)
      for (ptrdiff_t i = 0; i < inner.extent; i++) {
        ptrdiff_t target = n * batch.dst + j * outer.dst + i * inner.dst;
        char *run = (char *)dst + target * shape_bytes_of(to);
        SHAPE_V(fill_run)(run, to, patch->run, patch->values.fill);
      }
}

// Moves a constant number of bytes without a loop: in tiles, and then the least that covers the
// rest.
SHAPE_VECTOR_KERNEL void SHAPE_V(move_short_run)(char *dst, const char *src, int bytes, int tile) {
  SHAPE_UNROLL
  for (int i = 0; i < bytes; i += tile) {
    int length = shape_next_power_of_two((int)shape_least(bytes - i, tile));
    int start = (int)shape_least(i, bytes - length);
    SHAPE_V(move)(dst + start, src + start, length);
  }
}

#if SHAPE_NEON_64
// Converts the bursts of a run that begin at the sweep's tile, and moves the sweep past them.
SHAPE_VECTOR_KERNEL void shape_v16_convert_bursts(char *dst, shape_dtype to, const char *src,
                                                  shape_dtype from, int lanes,
                                                  shape_scaling scaling, shape_sweep *sweep) {
  ptrdiff_t to_bytes = shape_bytes_of(to);
  ptrdiff_t from_bytes = shape_bytes_of(from);
  const int length = shape_burst_length(lanes * shape_most(to_bytes, from_bytes));
  ptrdiff_t first = sweep->start;
  dst += first * to_bytes;
  src += first * from_bytes;
  for (ptrdiff_t left = shape_sweep_take_bursts(sweep, length); left > 0; left--) {
    SHAPE_UNROLL
    for (int i = 0; i < length; i++) {
      shape_v16_convert(dst, to, src, from, lanes, shape_scaling_from(scaling, first));
      dst += lanes * to_bytes;
      src += lanes * from_bytes;
      first += lanes;
    }
  }
}
#endif

SHAPE_VECTOR_KERNEL void SHAPE_V(copy_run)(char *dst, shape_dtype to, const char *src,
                                           shape_dtype from, const shape_patch *patch,
                                           shape_scaling scaling) {
  ptrdiff_t to_bytes = shape_bytes_of(to);
  ptrdiff_t from_bytes = shape_bytes_of(from);
  ptrdiff_t run = patch->run;
  int lanes = patch->lanes;
  if (!shape_only_moves(to, from, patch)) {
    // A cast gains nothing from more than it takes to fill a vector, and its code is long.
    if (!scaling.has_table) lanes = (int)shape_least(lanes, shape_most(16, SHAPE_WIDTH / to_bytes));
  } else if (run * to_bytes >= SHAPE_V(long_run)) {
    size_t bytes = (size_t)(run * to_bytes);
    SHAPE_HIDE(bytes); // for a known length gcc prefers a slower string instruction
    SHAPE_MEMCPY(dst, src, bytes);
    return;
  } else if (__builtin_constant_p(run) && run <= SHAPE_FEWEST_ALIGNED_TILES * (ptrdiff_t)lanes) {
    // Nothing aligns these stores, and each one of a whole line would then fall across two.
    int tile = lanes * (int)to_bytes;
    if (run > lanes) tile = (int)shape_least(tile, SHAPE_CACHE_LINE / 2);
    SHAPE_V(move_short_run)(dst, src, (int)(run * to_bytes), tile);
    return;
  } else if (run < 2 * (ptrdiff_t)lanes) {
    ptrdiff_t last = (run - lanes) * to_bytes;
    SHAPE_V(move)(dst, src, lanes * (int)to_bytes);
    if (last > 0) SHAPE_V(move)(dst + last, src + last, lanes * (int)to_bytes);
    return;
  }
#if SHAPE_NEON_64
  if (lanes >= 16 && shape_v16_only_flips_signs(to, from, scaling)) {
    shape_v16_flip_signs(dst, src, run);
    return;
  }
#endif
  // A load gains less from being aligned than a store does, unless there are many more loads.
  ptrdiff_t skew = from_bytes > 2 * to_bytes ? shape_skew(src, from_bytes, lanes, run)
                                             : shape_skew(dst, to_bytes, lanes, run);
  shape_sweep sweep = shape_sweep_of(skew, lanes, run);
  do {
#if SHAPE_NEON_64
    shape_v16_convert_bursts(dst, to, src, from, lanes, scaling, &sweep);
#endif
    ptrdiff_t i = sweep.start;
    SHAPE_V(convert)(dst + i * to_bytes, to, src + i * from_bytes, from, lanes,
                     shape_scaling_from(scaling, i));
  } while (shape_sweep_next(&sweep));
}

// The scaling of a run that begins with the scale and bias at `pair`. The planner gives 64 lanes
// only where a table is used often enough to repay its making.
SHAPE_VECTOR_KERNEL shape_scaling SHAPE_V(run_scaling)(char *table, shape_dtype to,
                                                       shape_dtype from, const shape_patch *patch,
                                                       ptrdiff_t pair) {
  shape_scaling scaling = shape_scaling_of(patch, pair, patch->run_scale);
  if (patch->lanes == 64 && patch->run_scale == 0 && shape_suits_table(to, from, patch->is_scaled))
    SHAPE_V(tabulate)(&scaling, table, to, from);
  return scaling;
}

// Copies a run at each turn of `batch`, `outer` and `inner`. With a `tile_inner` above 1, all of
// `outer` is done for that many turns of `inner` before the next ones.
SHAPE_VECTOR_KERNEL void SHAPE_V(copy_runs)(void *dst, shape_dtype to, const void *src,
                                            shape_dtype from, const shape_patch *patch) {
  SHAPE_REQUIRE(patch->run >= patch->lanes && !shape_pads_inner(patch));
  const shape_loop inner = patch->inner;
  const shape_loop outer = patch->outer;
  const shape_loop batch = patch->batch;
  ptrdiff_t to_bytes = shape_bytes_of(to);
  ptrdiff_t from_bytes = shape_bytes_of(from);
  ptrdiff_t band = patch->tile_inner > 1 ? patch->tile_inner : inner.extent;
  bool runs_differ = inner.scale != 0 || outer.scale != 0 || batch.scale != 0;
  SHAPE_ALIGNAS(16) char table[512];
  shape_scaling scaling = SHAPE_V(run_scaling)(table, to, from, patch, 0);
  // gcc cannot bound a thread's share, and warns of overruns if it knows the tensors' sizes.
  SHAPE_HIDE(dst);
  SHAPE_HIDE(src);

  for (ptrdiff_t n = 0; n < batch.extent; n++)
    for (ptrdiff_t first = 0; first < inner.extent; first += band)
      for (ptrdiff_t j = 0; j < outer.extent; j++) {
        char *target = (char *)dst + (n * batch.dst + j * outer.dst) * to_bytes;
        const char *source = (const char *)src + (n * batch.src + j * outer.src) * from_bytes;
        ptrdiff_t end = shape_least(first + band, inner.extent);
        for (ptrdiff_t i = first; i < end; i++) {
          char *run = target + i * inner.dst * to_bytes;
          ptrdiff_t pair = n * batch.scale + j * outer.scale + i * inner.scale;
          if (runs_differ) scaling = SHAPE_V(run_scaling)(table, to, from, patch, pair);
          // It takes fewer stores to fill the whole block, and then to write the run over that.
          if (shape_is_padded(patch)) {
            ptrdiff_t block = patch->lead + patch->run + patch->padding;
            SHAPE_V(fill_run)(run - patch->lead * to_bytes, to, block, patch->values.fill);
          }
          SHAPE_V(copy_run)(run, to, source + i * inner.src * from_bytes, from, patch, scaling);
        }
      }
}

#endif
