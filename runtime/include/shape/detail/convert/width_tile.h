// The transposition of one tile in registers, for one vector width.
//
// A vector is filled with pieces from several rows, so that wide vectors need neither wide rows nor
// more than 16 registers. Unzips then sort the pieces' groups of 16 bytes, and zips finish the job
// within each group.
#ifdef SHAPE_WIDTH

// Joins pieces of `bytes` bytes from the rows `first`, `first + step` and so on.
#if SHAPE_WIDTH == 16
SHAPE_KERNEL shape_v16_i32 shape_v16_load_rows(const char *src, shape_rows rows, int first,
                                               int step, int bytes) {
  (void)step;
  return shape_v16_load_piece(src + shape_row(rows, first), bytes);
}
#elif SHAPE_WIDTH == 32
SHAPE_KERNEL shape_v32_i32 shape_v32_load_rows(const char *src, shape_rows rows, int first,
                                               int step, int bytes) {
  if (bytes == 32) return shape_v32_load(src + shape_row(rows, first));
  shape_v16_i32 low = shape_v16_load(src + shape_row(rows, first));
  shape_v16_i32 high = shape_v16_load(src + shape_row(rows, first + step));
#ifdef __clang__
  return __builtin_shufflevector(low, high, 0, 1, 2, 3, 4, 5, 6, 7);
#else
  // gcc would load both halves into registers first.
  return __builtin_ia32_vinsertf128_si256(__builtin_ia32_si256_si(low), high, 1);
#endif
}
#else
SHAPE_KERNEL shape_v64_i32 shape_v64_load_rows(const char *src, shape_rows rows, int first,
                                               int step, int bytes) {
  shape_v32_i32 low = shape_v32_load_rows(src, rows, first, step, bytes);
  shape_v32_i32 high = shape_v32_load_rows(src, rows, first + 32 / bytes * step, step, bytes);
#ifdef __clang__
  return __builtin_shufflevector(low, high, SHAPE_LIST(16, SHAPE_FROM, 0));
#else
  shape_v64_i32 wide = __builtin_ia32_si512_256si(low);
  return __builtin_ia32_inserti32x8_mask(wide, high, 1, wide, 0xffff);
#endif
}
#endif

// Transposes `height` rows of `columns` items into `tile`, where the new rows lie together. Only
// the first `filled` items of each are kept, and the rest become zero. Both sizes are powers of
// two up to a vector's items. Above 16 bytes `height` fills a vector. A row has at most 32 bytes.
SHAPE_KERNEL void SHAPE_V(transpose)(char *tile, const char *src, shape_rows rows, int item,
                                     int height, int columns, int filled) {
  int group = (int)shape_least(height, 16 / item); // rows that one round of zips spans
  int bytes = columns * item, depth = bytes > 16 ? bytes / 16 : 1;
  int count = group * depth;
  int zips = __builtin_ctz((unsigned)group);
  SHAPE_VECTOR v[16];
  SHAPE_UNROLL
  for (int i = 0; i < count; i++)
    v[i] = SHAPE_V(load_rows)(src, rows, i % depth * (height / depth) + i / depth, group, bytes);
  if (depth > 1) SHAPE_V(unzip_round)(v, count, 16);
  SHAPE_UNROLL
  for (int i = 0; i < count; i += group) {
    SHAPE_UNROLL
    for (int round = 0; round < zips; round++) SHAPE_V(zip_round)(v + i, group, item, true);
  }

  if (filled < height) {
    const SHAPE_V(u8) place = {SHAPE_LIST(SHAPE_WIDTH, SHAPE_FROM, 0)};
    SHAPE_VECTOR kept =
        (SHAPE_VECTOR)((place & (uint8_t)(height * item - 1)) < (uint8_t)(filled * item));
    SHAPE_UNROLL
    for (int i = 0; i < count; i++) v[i] &= kept;
  }
  SHAPE_UNROLL
  for (ptrdiff_t i = 0; i < count; i++) SHAPE_V(store)(tile + i * SHAPE_WIDTH, v[i]);
}

#endif
