// The geometry of transposing, which is the same for every width of vectors.
//
// The items of `inner` lie together in the destination, and those of `outer` in the source. Seen
// from the source, `inner` counts rows and `outer` columns. A tile is a few rows of a few columns,
// which are turned in registers so that each column can be stored in one piece.
#ifndef SHAPE_DETAIL_CONVERT_TILES_H
#define SHAPE_DETAIL_CONVERT_TILES_H

#include <shape/detail/convert/sweep.h>
#include <shape/detail/traits.h>

#define SHAPE_BAND 256          // rows that are finished before the next ones are begun
#define SHAPE_STAGE_BYTES 16384 // of stack, for the staged kernel's buffer

// Two tensors of this size are beyond the caches. It then pays to ask for the source ahead of time,
// and to write the destination's lines without reading them.
#define SHAPE_HUGE_BYTES ((ptrdiff_t)16 << 20)

// The planner's tile, cut down to one width of vectors.
typedef struct shape_tile {
  int run;
  int item;   // bytes in the source: 1, 2, 4 or 8, or for a triple 3 or 6
  int lane;   // bytes that an item takes in a vector
  int height; // rows
  int width;  // columns
  bool is_triple;
  bool is_generated; // so its strides are constants
} shape_tile;

SHAPE_KERNEL shape_tile shape_tile_of(const shape_patch *patch, shape_dtype from,
                                      int vector_bytes) {
  shape_tile tile;
  tile.run = (int)patch->run;
  tile.item = tile.run * shape_bytes_of(from);
  tile.is_triple = tile.item % 3 == 0;
  tile.lane = tile.is_triple ? tile.item / 3 * 4 : tile.item;
  tile.height = (int)shape_least(patch->tile_inner, vector_bytes / tile.lane);
  tile.width = patch->tile_outer;
  if (!tile.is_triple) tile.width = (int)shape_least(tile.width, vector_bytes / tile.lane);
  tile.is_generated = __builtin_constant_p(patch->inner.src) != 0;

  SHAPE_REQUIRE(tile.lane <= 8 && tile.width * tile.lane <= 32);
  SHAPE_REQUIRE(!tile.is_triple || tile.width * tile.lane == 32);
  SHAPE_REQUIRE(patch->inner.dst == patch->run && patch->outer.src == patch->run);
  SHAPE_REQUIRE(patch->run_scale == 0 && (patch->run == 1 || patch->inner.scale == 0));
  SHAPE_REQUIRE(patch->lead == 0 && (patch->padding == 0 || !patch->is_scaled));
  return tile;
}

// Asks for the first `bytes` bytes of each row to be brought to the second cache.
SHAPE_KERNEL void shape_prefetch_rows(const char *src, ptrdiff_t stride, ptrdiff_t count,
                                      ptrdiff_t bytes) {
  for (ptrdiff_t i = 0; i < count; i++)
    for (ptrdiff_t offset = 0; offset < bytes; offset += SHAPE_CACHE_LINE)
      __builtin_prefetch(src + i * stride + offset, 0, 2);
}

// Where the rows or the columns of a tile lie: at the offsets in `table`, or evenly.
typedef struct shape_offsets {
  ptrdiff_t is_listed; // not a bool, which g++ folds too late to spare a false warning
  const ptrdiff_t *table;
  ptrdiff_t stride;
} shape_offsets;

SHAPE_KERNEL shape_offsets shape_even_offsets(ptrdiff_t stride) {
  shape_offsets offsets = {false, NULL, stride};
  return offsets;
}

SHAPE_KERNEL shape_offsets shape_listed_offsets(const ptrdiff_t *table) {
  shape_offsets offsets = {true, table, 0};
  return offsets;
}

SHAPE_KERNEL ptrdiff_t shape_offset_at(shape_offsets offsets, ptrdiff_t index) {
  // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.UndefReturn): a table covers every tile
  return offsets.is_listed ? offsets.table[index] : index * offsets.stride;
}

// Makes `index` the first of the offsets, and gives what must now be added to each.
SHAPE_KERNEL ptrdiff_t shape_offsets_skip(shape_offsets *offsets, ptrdiff_t index) {
  if (offsets->is_listed) offsets->table += index;
  return index * offsets->stride;
}

// A tile's place. Offsets count bytes, except those of pairs.
typedef struct shape_place {
  char *dst;
  const char *src;
  ptrdiff_t pair;               // of scale and bias, for the tile's first element
  shape_offsets row_offsets;    // in the source
  shape_offsets column_offsets; // in the destination
  shape_offsets pair_offsets;   // of the columns
  int filled;                   // rows that the source has; the others are padding, and become zero
} shape_place;

// The rows, or the columns, of a plane whose short loop is continued by a second one. They come in
// evenly spaced groups, so a table of the first few groups serves from any group on.
typedef struct shape_side {
  ptrdiff_t count;
  ptrdiff_t group;
  ptrdiff_t listed; // entries in a table, which are whole groups
  ptrdiff_t fewest; // the least whole groups that hold a tile
  bool is_even;     // there is just one loop, so each turn is a group
} shape_side;

SHAPE_KERNEL shape_side shape_side_of(ptrdiff_t extent, ptrdiff_t padding, ptrdiff_t groups,
                                      ptrdiff_t tile) {
  shape_side side;
  side.count = (extent + padding) * groups;
  side.is_even = groups == 1 && padding == 0;
  side.group = side.is_even ? 1 : extent + padding;
  SHAPE_REQUIRE(side.group <= SHAPE_BAND && side.count >= tile);
  side.listed = side.group;
  while (side.listed <= SHAPE_BAND / 2) side.listed *= 2;
  side.listed = shape_least(side.listed, side.count);
  side.fewest = side.group;
  while (side.fewest < tile) side.fewest += side.group;
  return side;
}

// Lists a side's offsets, given the strides of its two loops. Entries for padding, from `extent` on
// in a group, repeat the first. Returns the distance from one group to the next.
SHAPE_KERNEL ptrdiff_t shape_side_list(ptrdiff_t *table, shape_side side, ptrdiff_t extent,
                                       ptrdiff_t stride, ptrdiff_t next_stride) {
  ptrdiff_t group_stride = side.is_even ? stride : next_stride;
  ptrdiff_t start = 0;
  for (ptrdiff_t i = 0; i < side.listed; i += side.group) {
    for (ptrdiff_t j = 0; j < side.group; j++) {
      ptrdiff_t offset = j < extent ? start + j * stride : 0;
      // Vectorising a short loop of unknown length would only make it slower and much larger.
      if (!__builtin_constant_p(side.group)) SHAPE_HIDE(offset);
      table[i + j] = offset;
    }
    start += group_stride;
  }
  return group_stride;
}

#endif
