// The transposition of one tile in registers, for one vector width. ../tiles.h explains its terms.
//
// A vector is filled with parts of several rows, so that wide vectors need neither wide rows nor
// more than 16 registers. Unzips then sort whole pieces, and zips finish the job within each piece.
#ifdef SHAPE_WIDTH

// Joins `bytes` bytes from each of the rows `first`, `first + step` and so on into one vector.
SHAPE_VECTOR_KERNEL SHAPE_VECTOR SHAPE_V(load_rows)(const char *src, shape_offsets rows, int first,
                                                    int step, int bytes) {
#if SHAPE_WIDTH == 16
  (void)step;
  return shape_v16_load_part(src + shape_offset_at(rows, first), bytes);
#else
  if (SHAPE_WIDTH == 32 && bytes == 32) return SHAPE_V(load)(src + shape_offset_at(rows, first));
  int second = first + SHAPE_HALF_WIDTH / bytes * step;
  return SHAPE_V(join)(SHAPE_HALF(load_rows)(src, rows, first, step, bytes),
                       SHAPE_HALF(load_rows)(src, rows, second, step, bytes));
#endif
}

// Transposes the square that `group` vectors have in each of their pieces.
SHAPE_VECTOR_KERNEL void SHAPE_V(turn_pieces)(SHAPE_VECTOR *v, int group, int lane) {
  int zips = __builtin_ctz((unsigned)group);
  SHAPE_UNROLL
  for (int round = 0; round < zips; round++) SHAPE_V(zip_round)(v, group, lane, true);
}

// Loads a tile, and leaves its columns one after another in `turned`. Only the first `filled` rows
// are kept, and the others become zero. Above 16 bytes, a column fills a vector.
SHAPE_VECTOR_KERNEL void SHAPE_V(turn)(char *turned, const char *src, shape_offsets rows,
                                       shape_tile tile, int filled) {
  int group = (int)shape_least(tile.height, 16 / tile.item); // rows that meet in a piece
  int row_bytes = tile.width * tile.item;
  int depth = row_bytes > 16 ? row_bytes / 16 : 1; // pieces in a row
  int count = group * depth;
  SHAPE_VECTOR v[16];
  SHAPE_UNROLL
  for (int i = 0; i < count; i++) {
    int first = i % depth * (tile.height / depth) + i / depth;
    v[i] = SHAPE_V(load_rows)(src, rows, first, group, row_bytes);
  }
  if (depth > 1) SHAPE_V(unzip_round)(v, count, 16);
  SHAPE_UNROLL
  for (int i = 0; i < count; i += group) SHAPE_V(turn_pieces)(v + i, group, tile.item);

  if (filled < tile.height) {
    SHAPE_V(u8) places = SHAPE_V(byte_numbers)() & (uint8_t)(tile.height * tile.item - 1);
    SHAPE_VECTOR is_kept = (SHAPE_VECTOR)(places < (uint8_t)(filled * tile.item));
    SHAPE_UNROLL
    for (int i = 0; i < count; i++) v[i] &= is_kept;
  }
  SHAPE_UNROLL
  for (ptrdiff_t i = 0; i < count; i++) SHAPE_V(store)(turned + i * SHAPE_WIDTH, v[i]);
}

// The same for items of 3 or 6 bytes, which are spread out to 4 or 8, turned, and closed up again.
// Each column then takes the first three quarters of a vector.
//
// A row has 24 bytes, and is done in halves. So as to stay inside the row, the second half is
// loaded from byte 8, and its items begin 4 bytes into the piece.
SHAPE_VECTOR_KERNEL void SHAPE_V(turn_triples)(char *turned, const char *src, shape_offsets rows,
                                               shape_tile tile) {
  const uint8_t item = (uint8_t)tile.item;
  const uint8_t lane = (uint8_t)tile.lane;
  const SHAPE_V(u8) places = SHAPE_V(byte_numbers)() % 16;
  const SHAPE_V(u8) spread = places / lane * item + places % lane;
  const SHAPE_V(u8) close_up = (places / item * lane + places % item) % 16;
  int group = 16 / tile.lane;
  SHAPE_UNROLL
  for (ptrdiff_t half = 0; half < 2; half++) {
    SHAPE_VECTOR v[4];
    SHAPE_UNROLL
    for (int i = 0; i < group; i++) {
      v[i] = SHAPE_V(load_rows)(src + 8 * half, rows, i, group, 16);
      v[i] = SHAPE_V(look_up_in_pieces)(v[i], (spread + (uint8_t)(4 * half)) % 16);
    }
    SHAPE_V(turn_pieces)(v, group, tile.lane);
    SHAPE_UNROLL
    for (int i = 0; i < group; i++) {
      SHAPE_VECTOR column = SHAPE_V(look_up_in_pieces)(v[i], close_up);
      column = SHAPE_SHUFFLE(column, column, u32, SHAPE_LANES_4, SHAPE_DROP_FOURTHS, 0);
      SHAPE_V(store)(turned + (half * group + i) * SHAPE_WIDTH, column);
    }
  }
}

#endif
