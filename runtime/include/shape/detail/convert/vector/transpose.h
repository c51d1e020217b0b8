// The kernels that transpose, for one vector width. ../tiles.h explains their terms. Each tile is
// turned in the source's element type, and converted as it is stored.
//
// Tiles are taken in strips of `lanes` columns, each of which is one stream to the destination. A
// band of rows is finished before the next, while its pages and its half-read lines are at hand.
#ifdef SHAPE_WIDTH

SHAPE_VECTOR_KERNEL void SHAPE_V(transpose_tile)(shape_place place, shape_dtype to,
                                                 shape_dtype from, const shape_patch *patch,
                                                 shape_tile tile) {
  SHAPE_ALIGNAS(16) char turned[16 * SHAPE_WIDTH];
  ptrdiff_t column_bytes = (ptrdiff_t)tile.height * tile.lane;
  if (tile.is_triple)
    SHAPE_AT_WIDTH(column_bytes, turn_triples, turned, place.src, place.row_offsets, tile);
  else
    SHAPE_AT_WIDTH(column_bytes, turn, turned, place.src, place.row_offsets, tile, place.filled);

  // A cast takes a power of two of elements, so a column of triples takes three casts.
  int parts = tile.is_triple ? 3 : 1;
  int count = tile.height * tile.run / parts;
  SHAPE_UNROLL
  for (int j = 0; j < tile.width; j++) {
    char *target = place.dst + shape_offset_at(place.column_offsets, j);
    const char *column = turned + j * column_bytes;
    if (tile.is_triple && shape_only_moves(to, from, patch)) {
      SHAPE_AT_WIDTH(column_bytes, move_first, target, column, tile.height * tile.item);
      continue;
    }
    ptrdiff_t pair = place.pair + shape_offset_at(place.pair_offsets, j);
    shape_scaling scaling = shape_scaling_of(patch, pair, patch->inner.scale);
    SHAPE_UNROLL
    for (int part = 0; part < parts; part++) {
      ptrdiff_t first = (ptrdiff_t)part * count;
      SHAPE_V(convert)(target + first * shape_bytes_of(to), to,
                       column + first * shape_bytes_of(from), from, count, scaling);
    }
  }
}

// The tiles of one height of rows, across a strip. `place` is at column 0.
SHAPE_VECTOR_KERNEL void SHAPE_V(transpose_across)(shape_place place, shape_dtype to,
                                                   shape_dtype from, const shape_patch *patch,
                                                   shape_tile tile, shape_stretch strip) {
  ptrdiff_t last = strip.first + strip.length - tile.width;
  // Otherwise the terms of these two are reloaded and added up for each tile.
  SHAPE_HIDE(place.dst);
  SHAPE_HIDE(place.src);
  for (ptrdiff_t j = strip.first;; j = shape_least(j + tile.width, last)) {
    shape_place here = place;
    here.dst += shape_offsets_skip(&here.column_offsets, j);
    here.pair += shape_offsets_skip(&here.pair_offsets, j);
    here.src += j * tile.item;
    // Otherwise each row of the tile gets a pointer of its own, and most of them spill.
    SHAPE_HIDE(here.dst);
    SHAPE_HIDE(here.src);
    if (here.row_offsets.is_listed && !tile.is_generated) SHAPE_HIDE(here.row_offsets.table);
    SHAPE_V(transpose_tile)(here, to, from, patch, tile);
    if (strip.length == tile.width || j == last) return;
  }
}

// All of `inner` and `outer`. The first element takes the scale and bias at `pair`.
SHAPE_VECTOR_KERNEL void SHAPE_V(transpose_plane)(char *dst, shape_dtype to, const char *src,
                                                  shape_dtype from, const shape_patch *patch,
                                                  ptrdiff_t pair) {
  const shape_tile tile = shape_tile_of(patch, from, SHAPE_WIDTH);
  ptrdiff_t row_count = patch->inner.extent;
  ptrdiff_t column_count = patch->outer.extent;
  SHAPE_REQUIRE(row_count >= tile.height && column_count >= tile.width);
  ptrdiff_t dst_item = patch->run * shape_bytes_of(to);
  shape_place place;
  place.row_offsets = shape_even_offsets(patch->inner.src * shape_bytes_of(from));
  place.column_offsets = shape_even_offsets(patch->outer.dst * shape_bytes_of(to));
  place.pair_offsets = shape_even_offsets(patch->outer.scale);
  place.filled = tile.height;

  // Aligning the first column, or the first row, only helps if that aligns the others.
  ptrdiff_t top = 0;
  ptrdiff_t left = 0;
  if (!tile.is_triple && place.column_offsets.stride % (tile.height * dst_item) == 0)
    top = -shape_skew(dst, dst_item, tile.height, row_count);
  if (!tile.is_triple && place.row_offsets.stride % SHAPE_CACHE_LINE == 0)
    left = -shape_skew(src, tile.item, SHAPE_CACHE_LINE / tile.item, column_count);

  for (ptrdiff_t band = top; band < row_count; band += SHAPE_BAND)
    for (ptrdiff_t column = left; column < column_count; column += patch->lanes) {
      shape_stretch strip = shape_stretch_of(column, tile.width, patch->lanes, column_count);
      for (ptrdiff_t row = band; row < shape_least(band + SHAPE_BAND, row_count);
           row += tile.height) {
        ptrdiff_t i = shape_tile_start(row, tile.height, row_count);
        place.dst = dst + i * dst_item;
        place.src = src + i * place.row_offsets.stride;
        place.pair = pair + i * patch->inner.scale;
        SHAPE_V(transpose_across)(place, to, from, patch, tile, strip);
      }
    }
}

SHAPE_VECTOR_KERNEL void SHAPE_V(transpose)(void *dst, shape_dtype to, const void *src,
                                            shape_dtype from, const shape_patch *patch) {
#if !SHAPE_LOOKS_UP
  if (shape_tile_of(patch, from, SHAPE_WIDTH).is_triple) {
    shape_patch runs = *patch;
    runs.lanes = (int)patch->run / 3 * 2;
    runs.tile_inner = 64;
    SHAPE_V(copy_runs)(dst, to, src, from, &runs);
    return;
  }
#endif
  const shape_loop batch = patch->batch;
  for (ptrdiff_t n = 0; n < batch.extent; n++) {
    char *target = (char *)dst + n * batch.dst * shape_bytes_of(to);
    const char *source = (const char *)src + n * batch.src * shape_bytes_of(from);
    SHAPE_V(transpose_plane)(target, to, source, from, patch, n * batch.scale);
  }
}

// Streams `count` runs of `bytes` bytes. False, with nothing written, unless they are whole lines.
SHAPE_VECTOR_KERNEL bool SHAPE_V(stream_runs)(char *dst, ptrdiff_t dst_stride, const char *src,
                                              ptrdiff_t src_stride, ptrdiff_t count,
                                              ptrdiff_t bytes) {
  if (((uintptr_t)dst | (uintptr_t)dst_stride | (uintptr_t)bytes) % SHAPE_CACHE_LINE) return false;
  for (ptrdiff_t j = 0; j < count; j++)
    for (ptrdiff_t i = 0; i < bytes; i += SHAPE_WIDTH)
      SHAPE_V(stream)(dst + j * dst_stride + i, SHAPE_V(load)(src + j * src_stride + i));
  return true;
}

// For columns so far apart, by a power of two, that those of one tile evict each other from the
// cache. Tiles are turned into a buffer first, and from there each column is copied as a run.
SHAPE_VECTOR_KERNEL void SHAPE_V(transpose_staged)(void *dst, shape_dtype to, const void *src,
                                                   shape_dtype from, const shape_patch *patch) {
  SHAPE_ALIGNAS(SHAPE_CACHE_LINE) char stage[SHAPE_STAGE_BYTES];
  const shape_loop inner = patch->inner;
  const shape_loop outer = patch->outer;
  const shape_loop batch = patch->batch;
  ptrdiff_t to_bytes = shape_bytes_of(to);
  ptrdiff_t from_bytes = shape_bytes_of(from);
  ptrdiff_t item = patch->run * from_bytes;
  ptrdiff_t line = SHAPE_CACHE_LINE / item;
  ptrdiff_t width = item == 1 ? 64 : 32;
  ptrdiff_t height = SHAPE_STAGE_BYTES / item / width;
  ptrdiff_t top = -shape_skew(dst, patch->run * to_bytes, line, inner.extent);
  ptrdiff_t left = -shape_skew(src, item, line, outer.extent);

  bool is_huge = batch.extent * inner.extent * outer.extent * item >= SHAPE_HUGE_BYTES;
  bool streams = is_huge && shape_only_moves(to, from, patch);

  shape_patch in = *patch;
  in.outer.dst = height * patch->run;
  in.is_scaled = false;
  in.lanes = (int)width;
  shape_patch out = shape_patch_of(0);
  out.run_scale = inner.scale;
  out.inner = shape_scaled_loop_of(0, outer.dst, in.outer.dst, outer.scale);
  out.is_scaled = patch->is_scaled;
  out.lanes = shape_only_moves(to, from, patch) ? SHAPE_CACHE_LINE / (int)to_bytes : 16;

  for (ptrdiff_t n = 0; n < batch.extent; n++)
    for (ptrdiff_t row = top; row < inner.extent; row += height)
      for (ptrdiff_t column = left; column < outer.extent; column += width) {
        shape_stretch band = shape_stretch_of(row, shape_most(line, 16), height, inner.extent);
        shape_stretch strip = shape_stretch_of(column, patch->tile_outer, width, outer.extent);
        ptrdiff_t source = n * batch.src + band.first * inner.src + strip.first * outer.src;
        ptrdiff_t target = n * batch.dst + band.first * inner.dst + strip.first * outer.dst;
        ptrdiff_t pair = n * batch.scale + band.first * inner.scale + strip.first * outer.scale;
        in.inner.extent = band.length;
        in.outer.extent = strip.length;
        out.run = band.length * patch->run;
        out.inner.extent = strip.length;
        out.values = shape_values_at(patch->values, pair);
        SHAPE_V(transpose_plane)(stage, from, (const char *)src + source * from_bytes, from, &in,
                                 0);
        // The processor cannot follow this many rows by itself.
        if (is_huge && column + 2 * width <= outer.extent)
          shape_prefetch_rows((const char *)src + source * from_bytes + strip.length * item,
                              inner.src * from_bytes, band.length, width * item);
        char *first = (char *)dst + target * to_bytes;
        if (streams && SHAPE_V(stream_runs)(first, outer.dst * to_bytes, stage, height * item,
                                            strip.length, band.length * item))
          continue;
        SHAPE_V(copy_runs)(first, to, stage, from, &out);
      }
  if (streams) SHAPE_V(end_streaming)();
}

// The tiles of as many rows and columns as the tables in `place` list.
SHAPE_VECTOR_KERNEL void SHAPE_V(transpose_tables)(shape_place place, shape_dtype to,
                                                   shape_dtype from, const shape_patch *patch,
                                                   ptrdiff_t row_count, ptrdiff_t column_count) {
  const shape_tile tile = shape_tile_of(patch, from, SHAPE_WIDTH);
  for (ptrdiff_t column = 0; column < column_count; column += patch->lanes) {
    shape_stretch strip = shape_stretch_of(column, tile.width, patch->lanes, column_count);
    for (ptrdiff_t row = 0; row < row_count; row += tile.height) {
      ptrdiff_t i = shape_least(row, row_count - tile.height);
      shape_place here = place;
      here.dst += i * patch->run * shape_bytes_of(to);
      here.pair += i * patch->inner.scale;
      here.row_offsets.table += i;
      here.filled = tile.height;
      if (patch->padding > 0)
        here.filled = (int)shape_most(shape_least(patch->inner.extent - i, tile.height), 0);
      SHAPE_V(transpose_across)(here, to, from, patch, tile, strip);
    }
  }
}

// For rows or columns that are not evenly spaced, because `inner_next` or `outer_next` lengthens a
// short loop, and for rows that are partly padding. Tables list where each one lies.
SHAPE_VECTOR_KERNEL void SHAPE_V(transpose_listed)(void *dst, shape_dtype to, const void *src,
                                                   shape_dtype from, const shape_patch *patch) {
  const shape_tile tile = shape_tile_of(patch, from, SHAPE_WIDTH);
  const shape_loop inner = patch->inner;
  const shape_loop outer = patch->outer;
  const shape_loop batch = patch->batch;
  ptrdiff_t to_bytes = shape_bytes_of(to);
  ptrdiff_t from_bytes = shape_bytes_of(from);
  const shape_side down =
      shape_side_of(inner.extent, patch->padding, patch->inner_next.extent, tile.height);
  const shape_side across = shape_side_of(outer.extent, 0, patch->outer_next.extent, tile.width);
  SHAPE_REQUIRE(!tile.is_triple && (patch->padding == 0 || patch->values.fill == 0));
  SHAPE_REQUIRE(down.is_even || (inner.scale == 0 && patch->inner_next.scale == 0));

  ptrdiff_t row_table[SHAPE_BAND];
  ptrdiff_t column_table[SHAPE_BAND];
  ptrdiff_t pair_table[SHAPE_BAND];
  shape_place place;
  place.row_offsets = shape_listed_offsets(row_table);
  place.column_offsets = shape_listed_offsets(column_table);
  place.pair_offsets = shape_even_offsets(0);
  place.filled = tile.height;
  ptrdiff_t row_group = shape_side_list(row_table, down, inner.extent, inner.src * from_bytes,
                                        patch->inner_next.src * from_bytes);
  ptrdiff_t column_group = shape_side_list(column_table, across, outer.extent, outer.dst * to_bytes,
                                           patch->outer_next.dst * to_bytes);
  ptrdiff_t pair_group = 0;
  if (outer.scale != 0 || patch->outer_next.scale != 0) {
    place.pair_offsets = shape_listed_offsets(pair_table);
    pair_group =
        shape_side_list(pair_table, across, outer.extent, outer.scale, patch->outer_next.scale);
  }

  for (ptrdiff_t n = 0; n < batch.extent; n++)
    for (ptrdiff_t row = 0; row < down.count; row += down.listed)
      for (ptrdiff_t column = 0; column < across.count; column += across.listed) {
        shape_stretch band = shape_stretch_of(row, down.fewest, down.listed, down.count);
        shape_stretch strip = shape_stretch_of(column, across.fewest, across.listed, across.count);
        ptrdiff_t groups_above = band.first / down.group;
        ptrdiff_t groups_left = strip.first / across.group;
        place.dst = (char *)dst + (n * batch.dst + band.first * patch->run) * to_bytes +
                    groups_left * column_group;
        place.src = (const char *)src + (n * batch.src + strip.first * patch->run) * from_bytes +
                    groups_above * row_group;
        place.pair = n * batch.scale + band.first * inner.scale + groups_left * pair_group;
        SHAPE_V(transpose_tables)(place, to, from, patch, band.length, strip.length);
      }
}

#endif
