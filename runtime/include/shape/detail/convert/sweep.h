// How vector kernels cover a loop with tiles, without code for a head or a tail: tiles overlap.
// Writing an element twice does no harm, since the two sides share no memory.
//
// Take 37 elements in tiles of 8, of which the first lies 3 elements past an aligned address. That
// 3 is the skew. Tiles start at 0, 5, 13, 21 and 29: the second is early by the skew, so that it
// and those after it are aligned, and the last is moved back to end where the loop does.
#ifndef SHAPE_DETAIL_CONVERT_SWEEP_H
#define SHAPE_DETAIL_CONVERT_SWEEP_H

#include <shape/detail/convert/patch.h>

SHAPE_KERNEL bool shape_is_power_of_two(int value) {
  return (value & (value - 1)) == 0;
}

// The least power of two that is no less than `value`, which is positive.
SHAPE_KERNEL int shape_next_power_of_two(int value) {
  return 1 << (31 - __builtin_clz(2U * (unsigned)value - 1U));
}

// Aligning costs one more tile, which a loop of fewer tiles than this does not repay.
#define SHAPE_FEWEST_ALIGNED_TILES 8

// How many items `memory` lies past the start of an aligned tile, or 0 if the loop is too short.
SHAPE_KERNEL ptrdiff_t shape_skew(const void *memory, ptrdiff_t item_bytes, ptrdiff_t tile,
                                  ptrdiff_t extent) {
  if (extent < SHAPE_FEWEST_ALIGNED_TILES * tile) return 0;
  return (ptrdiff_t)((uintptr_t)memory / (size_t)item_bytes % (size_t)tile);
}

// The starts of the tiles that cover a loop. Unlike shape_tile_start, it costs no more between the
// two ends than a plain loop does.
typedef struct shape_sweep {
  ptrdiff_t start; // of the tile at hand
  ptrdiff_t stop;  // tiles follow each other evenly while they start no later than this
  ptrdiff_t last;  // the start of the last tile
  ptrdiff_t tile;
  ptrdiff_t skew;
} shape_sweep;

SHAPE_KERNEL shape_sweep shape_sweep_of(ptrdiff_t skew, ptrdiff_t tile, ptrdiff_t extent) {
  SHAPE_REQUIRE(extent >= tile && skew < tile);
  ptrdiff_t last = extent - tile;
  shape_sweep sweep = {0, skew ? 0 : last, last, tile, skew};
  return sweep;
}

// Moves to the next tile, and says whether there is one.
SHAPE_KERNEL bool shape_sweep_next(shape_sweep *sweep) {
  sweep->start += sweep->tile;
  if (!SHAPE_UNLIKELY(sweep->start > sweep->stop)) return true;
  bool has_done_last = sweep->start == sweep->last + sweep->tile;
  if (has_done_last) return false;
  bool is_second = sweep->stop < sweep->last;
  sweep->start = is_second ? sweep->tile - sweep->skew : sweep->last;
  sweep->stop = sweep->last;
  return true;
}

#if SHAPE_NEON_64

// A tile of NEON's may take fewer instructions than the sweep does to reach it. So between the two
// ends, small tiles go in bursts, with no tests between them.

// The tiles in a burst, if each covers `bytes` bytes on its larger side. It is 0 for no bursts.
SHAPE_KERNEL int shape_burst_length(ptrdiff_t bytes) {
#if SHAPE_FOLDS && !defined(__OPTIMIZE_SIZE__)
  if (bytes <= 32) return 4;
  if (bytes <= 96) return 2;
  if (bytes <= 256) return 1;
#endif
  (void)bytes;
  return 0;
}

// Moves past as many bursts as leave a whole tile after them, and gives their number.
SHAPE_KERNEL ptrdiff_t shape_sweep_take_bursts(shape_sweep *sweep, int length) {
  if (length == 0) return 0;
  ptrdiff_t bursts =
      (ptrdiff_t)((size_t)(sweep->stop - sweep->start) / (size_t)(length * sweep->tile));
  sweep->start += bursts * length * sweep->tile;
  return bursts;
}

#endif

// Some turns of a loop.
typedef struct shape_stretch {
  ptrdiff_t first;
  ptrdiff_t length;
} shape_stretch;

// The `most` turns from `start` on, less those outside the loop, but no fewer than `fewest`.
SHAPE_KERNEL shape_stretch shape_stretch_of(ptrdiff_t start, ptrdiff_t fewest, ptrdiff_t most,
                                            ptrdiff_t extent) {
  SHAPE_REQUIRE(extent >= fewest);
  shape_stretch stretch;
  stretch.first = shape_tile_start(start, fewest, extent);
  stretch.length = shape_most(shape_least(start + most, extent) - stretch.first, fewest);
  return stretch;
}

#endif
