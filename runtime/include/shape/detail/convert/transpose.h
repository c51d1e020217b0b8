// Kernels that transpose: the items of `inner` lie together in the destination, and those of
// `outer` in the source. Items have 1, 2, 4 or 8 bytes in the source. Each tile is rearranged in
// the source's element type and cast as it is stored.
//
// Tiles are taken in strips of columns, each of which is written as one stream to the destination.
// A band of source rows is finished before the next, while its pages and its half-read lines are
// still at hand.
#ifndef SHAPE_DETAIL_CONVERT_TRANSPOSE_H
#define SHAPE_DETAIL_CONVERT_TRANSPOSE_H

#include <shape/detail/convert/runs.h>

#if SHAPE_VECTOR_BYTES

#define SHAPE_BAND 256          // rows
#define SHAPE_STAGE_BYTES 16384 // of stack

// The planner's tile, cut down to this target's vectors.
typedef struct shape_tile {
  int item; // bytes in the source
  int run;
  int height;
  int columns;
  bool is_generated; // so its strides are constants
} shape_tile;

SHAPE_KERNEL shape_tile shape_tile_of(const shape_patch *patch, shape_dtype from) {
  int item = (int)patch->run * shape_bytes_of(from);
  shape_tile tile = {item, (int)patch->run,
                     (int)shape_least(patch->tile_inner, SHAPE_VECTOR_BYTES / item),
                     (int)shape_least(patch->tile_outer, SHAPE_VECTOR_BYTES / item),
                     __builtin_constant_p(patch->inner.src) != 0};
  return tile;
}

SHAPE_KERNEL void shape_transpose_tile(char *dst, shape_dtype to, shape_rows dst_rows,
                                       const char *src, shape_dtype from, shape_rows src_rows,
                                       shape_tile tile, int filled) {
  SHAPE_ALIGNAS(SHAPE_VECTOR_BYTES) char turned[16 * SHAPE_VECTOR_BYTES];
  ptrdiff_t row_bytes = (ptrdiff_t)tile.height * tile.item;
  SHAPE_AT_WIDTH(row_bytes, transpose,
                 (turned, src, src_rows, tile.item, tile.height, tile.columns, filled));
  SHAPE_UNROLL
  for (int j = 0; j < tile.columns; j++)
    shape_cast_lanes(dst + shape_row(dst_rows, j), to, turned + j * row_bytes, from,
                     tile.height * tile.run);
}

// The piece of a loop that `start` begins: as long as `most`, less what sticks out at either end,
// and no shorter than `least`. Gives its first step.
SHAPE_KERNEL ptrdiff_t shape_piece(ptrdiff_t *length, ptrdiff_t start, ptrdiff_t least,
                                   ptrdiff_t most, ptrdiff_t extent) {
  ptrdiff_t first = shape_tile_start(start, least, extent);
  *length = shape_least(start + most, extent) - first;
  if (*length < least) *length = least;
  return first;
}

// The tiles of one height of source rows, over `width` columns from `left` on.
SHAPE_KERNEL void shape_transpose_tiles(char *dst, shape_dtype to, shape_rows dst_rows,
                                        const char *src, shape_dtype from, shape_rows src_rows,
                                        shape_tile tile, int filled, ptrdiff_t left,
                                        ptrdiff_t width) {
  ptrdiff_t last = left + width - tile.columns;
  // Otherwise the terms of these two are reloaded and added up for each tile.
  SHAPE_HIDE(dst);
  SHAPE_HIDE(src);
  for (ptrdiff_t j = left;; j = shape_least(j + tile.columns, last)) {
    char *target = dst + j * dst_rows.stride;
    const char *source = src + j * tile.item;
    shape_rows rows = dst_rows;
    if (rows.is_listed) rows.table += j;
    // Otherwise each row of the tile gets a pointer of its own, and most of them spill.
    SHAPE_HIDE(target);
    SHAPE_HIDE(source);
    if (src_rows.is_listed && !tile.is_generated) SHAPE_HIDE(src_rows.table);
    shape_transpose_tile(target, to, rows, source, from, src_rows, tile, filled);
    if (width == tile.columns || j == last) return;
  }
}

SHAPE_KERNEL void shape_transpose_plane(char *dst, shape_dtype to, const char *src,
                                        shape_dtype from, const shape_patch *patch) {
  const shape_tile tile = shape_tile_of(patch, from);
  const shape_rows dst_rows = {false, NULL, patch->outer.dst * shape_bytes_of(to)};
  const shape_rows src_rows = {false, NULL, patch->inner.src * shape_bytes_of(from)};
  ptrdiff_t rows = patch->inner.extent, columns = patch->outer.extent;
  ptrdiff_t dst_item = patch->run * shape_bytes_of(to);
  // Aligning the first row only helps if that aligns the others.
  ptrdiff_t top = 0, left = 0;
  if (dst_rows.stride % (tile.height * dst_item) == 0)
    top = -shape_skew(dst, dst_item, tile.height, rows);
  if (src_rows.stride % SHAPE_CACHE_LINE == 0)
    left = -shape_skew(src, tile.item, SHAPE_CACHE_LINE / tile.item, columns);

  for (ptrdiff_t band = top; band < rows; band += SHAPE_BAND)
    for (ptrdiff_t strip = left, width; strip < columns; strip += patch->lanes) {
      ptrdiff_t j = shape_piece(&width, strip, tile.columns, patch->lanes, columns);
      for (ptrdiff_t row = band; row < shape_least(band + SHAPE_BAND, rows); row += tile.height) {
        ptrdiff_t i = shape_tile_start(row, tile.height, rows);
        shape_transpose_tiles(dst + i * dst_item, to, dst_rows, src + i * src_rows.stride, from,
                              src_rows, tile, tile.height, j, width);
      }
    }
}

SHAPE_KERNEL void shape_transpose(void *dst, shape_dtype to, const void *src, shape_dtype from,
                                  const shape_patch *patch) {
  for (ptrdiff_t n = 0; n < patch->batch.extent; n++)
    shape_transpose_plane((char *)dst + n * patch->batch.dst * shape_bytes_of(to), to,
                          (const char *)src + n * patch->batch.src * shape_bytes_of(from), from,
                          patch);
}

// For rows so far apart, by a power of two, that those of one tile evict each other from the
// cache. Tiles go to a buffer first, and from there a row at a time.
SHAPE_KERNEL void shape_transpose_staged(void *dst, shape_dtype to, const void *src,
                                         shape_dtype from, const shape_patch *patch) {
  SHAPE_ALIGNAS(SHAPE_CACHE_LINE) char stage[SHAPE_STAGE_BYTES];
  const shape_loop inner = patch->inner, outer = patch->outer, batch = patch->batch;
  ptrdiff_t to_bytes = shape_bytes_of(to), from_bytes = shape_bytes_of(from);
  ptrdiff_t item = patch->run * from_bytes, line = SHAPE_CACHE_LINE / item;
  ptrdiff_t width = item == 1 ? 64 : 32, height = SHAPE_STAGE_BYTES / item / width;
  ptrdiff_t top = -shape_skew(dst, patch->run * to_bytes, line, inner.extent);
  ptrdiff_t left = -shape_skew(src, item, line, outer.extent);
  shape_patch in = *patch, out = shape_patch_of(0);
  in.outer.dst = height * patch->run;
  in.lanes = (int)width;
  out.inner = shape_loop_of(0, outer.dst, in.outer.dst);
  out.lanes = to == from ? SHAPE_CACHE_LINE / (int)to_bytes : 16;

  for (ptrdiff_t n = 0; n < batch.extent; n++)
    for (ptrdiff_t row = top; row < inner.extent; row += height)
      for (ptrdiff_t column = left; column < outer.extent; column += width) {
        ptrdiff_t i =
            shape_piece(&in.inner.extent, row, line < 16 ? 16 : line, height, inner.extent);
        ptrdiff_t j = shape_piece(&in.outer.extent, column, patch->tile_outer, width, outer.extent);
        ptrdiff_t source = n * batch.src + i * inner.src + j * outer.src;
        ptrdiff_t target = n * batch.dst + i * inner.dst + j * outer.dst;
        out.run = in.inner.extent * patch->run;
        out.inner.extent = in.outer.extent;
        shape_transpose_plane(stage, from, (const char *)src + source * from_bytes, from, &in);
        shape_copy_runs((char *)dst + target * to_bytes, to, stage, from, &out);
      }
}

// One side of a plane, whose rows come in evenly spaced groups. `table` has the offsets in bytes of
// the first `length` rows, which are whole groups, so that it serves from any group on.
typedef struct shape_side {
  ptrdiff_t rows, group, group_bytes;
  ptrdiff_t length;
  ptrdiff_t least; // the fewest rows, in whole groups, that hold a tile
} shape_side;

// Rows of padding repeat the first.
SHAPE_KERNEL shape_side shape_side_of(ptrdiff_t *table, ptrdiff_t extent, ptrdiff_t padding,
                                      ptrdiff_t bytes, ptrdiff_t groups, ptrdiff_t group_bytes,
                                      ptrdiff_t tile) {
  bool is_even = groups == 1 && !padding;
  shape_side side = {(extent + padding) * groups, is_even ? 1 : extent + padding,
                     is_even ? bytes : group_bytes, 0, 0};
  for (side.length = side.group; side.length <= SHAPE_BAND / 2;) side.length *= 2;
  side.length = shape_least(side.length, side.rows);
  for (side.least = side.group; side.least < tile;) side.least += side.group;
  for (ptrdiff_t i = 0, start = 0; i < side.length; i += side.group, start += side.group_bytes)
    for (ptrdiff_t j = 0; j < side.group; j++) {
      ptrdiff_t offset = j < extent ? start + j * bytes : 0;
      // Vectorising a short loop of unknown length would only make it slower and much larger.
      if (!__builtin_constant_p(side.group)) SHAPE_HIDE(offset);
      table[i + j] = offset;
    }
  return side;
}

SHAPE_KERNEL void shape_transpose_table(char *dst, shape_dtype to, const ptrdiff_t *dst_table,
                                        ptrdiff_t columns, const char *src, shape_dtype from,
                                        const ptrdiff_t *src_table, ptrdiff_t rows,
                                        const shape_patch *patch) {
  const shape_tile tile = shape_tile_of(patch, from);
  for (ptrdiff_t strip = 0, width; strip < columns; strip += patch->lanes) {
    ptrdiff_t j = shape_piece(&width, strip, tile.columns, patch->lanes, columns);
    for (ptrdiff_t row = 0; row < rows; row += tile.height) {
      ptrdiff_t i = shape_least(row, rows - tile.height);
      ptrdiff_t filled =
          patch->padding ? shape_least(patch->inner.extent - i, tile.height) : tile.height;
      const shape_rows dst_rows = {true, dst_table, 0}, src_rows = {true, src_table + i, 0};
      shape_transpose_tiles(dst + i * patch->run * shape_bytes_of(to), to, dst_rows, src, from,
                            src_rows, tile, filled < 0 ? 0 : (int)filled, j, width);
    }
  }
}

// For rows that are not evenly spaced, because `inner_next` or `outer_next` lengthens a short
// loop, or that are partly padding.
SHAPE_KERNEL void shape_transpose_listed(void *dst, shape_dtype to, const void *src,
                                         shape_dtype from, const shape_patch *patch) {
  const shape_tile tile = shape_tile_of(patch, from);
  const shape_loop inner = patch->inner, outer = patch->outer, batch = patch->batch;
  ptrdiff_t to_bytes = shape_bytes_of(to), from_bytes = shape_bytes_of(from);
  ptrdiff_t src_table[SHAPE_BAND], dst_table[SHAPE_BAND];
  const shape_side down =
      shape_side_of(src_table, inner.extent, patch->padding, inner.src * from_bytes,
                    patch->inner_next.extent, patch->inner_next.src * from_bytes, tile.height);
  const shape_side across =
      shape_side_of(dst_table, outer.extent, 0, outer.dst * to_bytes, patch->outer_next.extent,
                    patch->outer_next.dst * to_bytes, tile.columns);

  for (ptrdiff_t n = 0; n < batch.extent; n++)
    for (ptrdiff_t band = 0, height; band < down.rows; band += down.length)
      for (ptrdiff_t span = 0, width; span < across.rows; span += across.length) {
        ptrdiff_t top = shape_piece(&height, band, down.least, down.length, down.rows);
        ptrdiff_t left = shape_piece(&width, span, across.least, across.length, across.rows);
        char *target = (char *)dst + (n * batch.dst + top * patch->run) * to_bytes +
                       left / across.group * across.group_bytes;
        const char *source = (const char *)src + n * batch.src * from_bytes + left * tile.item +
                             top / down.group * down.group_bytes;
        shape_transpose_table(target, to, dst_table, width, source, from, src_table, height, patch);
      }
}

#else
#define shape_transpose shape_copy_plainly
#define shape_transpose_staged shape_copy_plainly
#define shape_transpose_listed shape_copy_plainly
#endif

#endif
