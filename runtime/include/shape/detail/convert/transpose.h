// Kernels that transpose: the items of `inner` lie together in the destination, and those of
// `outer` in the source. Items have 1, 2, 4 or 8 bytes in the source. Each tile is rearranged in
// the source's element type and cast as it is stored.
//
// Tiles are taken in strips that read one cache line from each source row, so that the destination
// is written as a few sequential streams. A band of source rows is finished before the next, while
// its pages and its half-read lines are still at hand.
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
} shape_tile;

SHAPE_KERNEL shape_tile shape_tile_of(const shape_patch *patch, shape_dtype from) {
  int item = (int)patch->run * shape_bytes_of(from);
  shape_tile tile = {item, (int)patch->run,
                     (int)shape_least(patch->tile_inner, SHAPE_VECTOR_BYTES / item),
                     (int)shape_least(patch->tile_outer, SHAPE_VECTOR_BYTES / item)};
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

SHAPE_KERNEL void shape_transpose_plane(char *dst, shape_dtype to, const char *src,
                                        shape_dtype from, const shape_patch *patch) {
  const shape_tile tile = shape_tile_of(patch, from);
  const shape_rows dst_rows = {NULL, patch->outer.dst * shape_bytes_of(to)};
  const shape_rows src_rows = {NULL, patch->inner.src * shape_bytes_of(from)};
  ptrdiff_t rows = patch->inner.extent, columns = patch->outer.extent;
  ptrdiff_t dst_item = patch->run * shape_bytes_of(to), strip = SHAPE_CACHE_LINE / tile.item;
  // Aligning the first row only helps if that aligns the others.
  ptrdiff_t top = 0, left = 0;
  if (dst_rows.stride % (tile.height * dst_item) == 0)
    top = -shape_skew(dst, dst_item, tile.height, rows);
  if (src_rows.stride % SHAPE_CACHE_LINE == 0) left = -shape_skew(src, tile.item, strip, columns);

  for (ptrdiff_t band = top; band < rows; band += SHAPE_BAND)
    for (ptrdiff_t first = left; first < columns; first += strip)
      for (ptrdiff_t row = band; row < shape_least(band + SHAPE_BAND, rows); row += tile.height)
        for (ptrdiff_t column = first; column < shape_least(first + strip, columns);
             column += tile.columns) {
          ptrdiff_t i = shape_tile_start(row, tile.height, rows);
          ptrdiff_t j = shape_tile_start(column, tile.columns, columns);
          char *target = dst + j * dst_rows.stride + i * dst_item;
          const char *source = src + i * src_rows.stride + j * tile.item;
          // Otherwise each row of the tile gets a pointer of its own, and most of them spill.
          SHAPE_HIDE(target);
          SHAPE_HIDE(source);
          shape_transpose_tile(target, to, dst_rows, source, from, src_rows, tile, tile.height);
        }
}

SHAPE_KERNEL void shape_transpose(void *dst, shape_dtype to, const void *src, shape_dtype from,
                                  const shape_patch *patch) {
  for (ptrdiff_t n = 0; n < patch->batch.extent; n++)
    shape_transpose_plane((char *)dst + n * patch->batch.dst * shape_bytes_of(to), to,
                          (const char *)src + n * patch->batch.src * shape_bytes_of(from), from,
                          patch);
}

// For destination rows so far apart, by a power of two, that those of one tile evict each other
// from the cache. Tiles go to a buffer first, and from there a row at a time.
SHAPE_KERNEL void shape_transpose_staged(void *dst, shape_dtype to, const void *src,
                                         shape_dtype from, const shape_patch *patch) {
  SHAPE_ALIGNAS(SHAPE_CACHE_LINE) char stage[SHAPE_STAGE_BYTES];
  const shape_loop inner = patch->inner, outer = patch->outer, batch = patch->batch;
  ptrdiff_t to_bytes = shape_bytes_of(to), from_bytes = shape_bytes_of(from);
  ptrdiff_t item = patch->run * from_bytes;
  shape_patch in = *patch, out = shape_patch_of(0);
  in.outer.extent = shape_least(outer.extent, item == 1 ? 64 : 32);
  in.inner.extent = shape_least(inner.extent, SHAPE_STAGE_BYTES / item / (item == 1 ? 64 : 32));
  in.outer.dst = out.run = in.inner.extent * patch->run;
  out.inner = shape_loop_of(in.outer.extent, outer.dst, out.run);
  out.lanes = to == from ? 64 / (int)to_bytes : 16;

  for (ptrdiff_t n = 0; n < batch.extent; n++)
    for (ptrdiff_t row = 0; row < inner.extent; row += in.inner.extent)
      for (ptrdiff_t column = 0; column < outer.extent; column += in.outer.extent) {
        ptrdiff_t i = shape_tile_start(row, in.inner.extent, inner.extent);
        ptrdiff_t j = shape_tile_start(column, in.outer.extent, outer.extent);
        ptrdiff_t source = n * batch.src + i * inner.src + j * outer.src;
        ptrdiff_t target = n * batch.dst + i * inner.dst + j * outer.dst;
        shape_transpose_plane(stage, from, (const char *)src + source * from_bytes, from, &in);
        shape_copy_runs((char *)dst + target * to_bytes, to, stage, from, &out);
      }
}

// The offsets of `count` rows from `first` on, which come in groups of `extent`. Rows from `total`
// on are padding, and repeat the first.
SHAPE_KERNEL void shape_list_rows(ptrdiff_t *table, ptrdiff_t first, ptrdiff_t count,
                                  ptrdiff_t extent, ptrdiff_t total, ptrdiff_t stride,
                                  ptrdiff_t group_stride) {
  ptrdiff_t group = first / extent * group_stride, place = first % extent;
  for (ptrdiff_t i = 0; i < count; i++) {
    table[i] = first + i < total ? group + place * stride : 0;
    if (++place < extent) continue;
    place = 0;
    group += group_stride;
  }
}

// For rows that are not evenly spaced, because `inner_next` or `outer_next` lengthens a short
// loop, or that are partly padding. Their offsets are listed once for the whole batch.
SHAPE_KERNEL void shape_transpose_listed(void *dst, shape_dtype to, const void *src,
                                         shape_dtype from, const shape_patch *patch) {
  const shape_tile tile = shape_tile_of(patch, from);
  const shape_loop inner = patch->inner, outer = patch->outer, batch = patch->batch;
  ptrdiff_t to_bytes = shape_bytes_of(to), from_bytes = shape_bytes_of(from);
  ptrdiff_t filled = inner.extent * patch->inner_next.extent, rows = filled + patch->padding;
  ptrdiff_t columns = outer.extent * patch->outer_next.extent, strip = SHAPE_CACHE_LINE / tile.item;
  ptrdiff_t src_table[SHAPE_BAND], dst_table[SHAPE_BAND];

  for (ptrdiff_t band = 0; band < rows; band += SHAPE_BAND)
    for (ptrdiff_t span = 0; span < columns; span += SHAPE_BAND) {
      ptrdiff_t top = shape_tile_start(band, tile.height, rows);
      ptrdiff_t left = shape_tile_start(span, tile.columns, columns);
      ptrdiff_t height = shape_least(rows - top, SHAPE_BAND);
      ptrdiff_t width = shape_least(columns - left, SHAPE_BAND);
      shape_list_rows(src_table, top, height, inner.extent, filled, inner.src * from_bytes,
                      patch->inner_next.src * from_bytes);
      shape_list_rows(dst_table, left, width, outer.extent, columns, outer.dst * to_bytes,
                      patch->outer_next.dst * to_bytes);
      for (ptrdiff_t n = 0; n < batch.extent; n++)
        for (ptrdiff_t first = 0; first < width; first += strip)
          for (ptrdiff_t row = 0; row < height; row += tile.height)
            for (ptrdiff_t column = first; column < shape_least(first + strip, width);
                 column += tile.columns) {
              ptrdiff_t i = shape_least(row, height - tile.height);
              ptrdiff_t j = shape_least(column, width - tile.columns);
              ptrdiff_t kept = patch->padding ? filled - top - i : tile.height;
              const shape_rows dst_rows = {dst_table + j, 0}, src_rows = {src_table + i, 0};
              char *target = (char *)dst + (n * batch.dst + (top + i) * patch->run) * to_bytes;
              const char *source =
                  (const char *)src + n * batch.src * from_bytes + (left + j) * tile.item;
              shape_transpose_tile(target, to, dst_rows, source, from, src_rows, tile,
                                   kept < 0 ? 0 : (int)shape_least(kept, tile.height));
            }
    }
}

#else
#define shape_transpose shape_copy_plainly
#define shape_transpose_staged shape_copy_plainly
#define shape_transpose_listed shape_copy_plainly
#endif

#endif
