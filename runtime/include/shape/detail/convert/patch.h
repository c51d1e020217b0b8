// A patch is the work of one call to a kernel: a few nested loops, and the planner's choice of
// tile. In generated code its fields are constants, and the kernel folds to code for just those.
#ifndef SHAPE_DETAIL_CONVERT_PATCH_H
#define SHAPE_DETAIL_CONVERT_PATCH_H

#include <shape/detail/convert/target.h>
#include <shape/dtype.h>

#define SHAPE_CACHE_LINE 64

typedef struct shape_loop {
  ptrdiff_t extent;
  ptrdiff_t dst; // the stride in the destination
  ptrdiff_t src; // the stride in the source
} shape_loop;

// No extent is below its tile.
typedef struct shape_patch {
  ptrdiff_t run; // elements that lie together on both sides and move as one item
  shape_loop inner;
  shape_loop inner_next; // continues `inner` in the destination
  shape_loop outer;
  shape_loop outer_next; // continues `outer` in the source
  shape_loop batch;
  ptrdiff_t padding; // zeros after `inner` if its elements lie together, or else after each run
  int lanes; // a power of two: elements of a run, pixels, or columns of a strip, taken at once
  int tile_inner;
  int tile_outer;
} shape_patch;

SHAPE_KERNEL shape_loop shape_loop_of(ptrdiff_t extent, ptrdiff_t dst, ptrdiff_t src) {
  shape_loop loop = {extent, dst, src};
  return loop;
}

// A patch of one run, to which the caller adds loops.
SHAPE_KERNEL shape_patch shape_patch_of(ptrdiff_t run) {
  shape_patch patch = {run, {1, 0, 0}, {1, 0, 0}, {1, 0, 0}, {1, 0, 0}, {1, 0, 0}, 0, 1, 1, 1};
  return patch;
}

SHAPE_KERNEL ptrdiff_t shape_least(ptrdiff_t a, ptrdiff_t b) {
  return a < b ? a : b;
}

// Where a tile that would start at `start` does. One that sticks out at either end is moved back
// to overlap its neighbour, so no kernel has code for tails.
SHAPE_KERNEL ptrdiff_t shape_tile_start(ptrdiff_t start, ptrdiff_t tile, ptrdiff_t extent) {
  return shape_least(start < 0 ? 0 : start, extent - tile);
}

// How many items before `memory` a sweep must start for its later tiles to be aligned. That costs
// one more tile, which only a long sweep repays.
SHAPE_KERNEL ptrdiff_t shape_skew(const void *memory, ptrdiff_t item_bytes, ptrdiff_t tile,
                                  ptrdiff_t extent) {
  if (extent < 8 * tile) return 0;
  return (ptrdiff_t)((uintptr_t)memory / (size_t)item_bytes % (size_t)tile);
}

// The starts of tiles that cover `extent`. The second is `skew` early, and the last is moved back.
// Unlike shape_tile_start, the steps between cost no more than those of a plain loop.
typedef struct shape_sweep {
  ptrdiff_t start, stop, last, tile, skew;
} shape_sweep;

SHAPE_KERNEL shape_sweep shape_sweep_of(ptrdiff_t skew, ptrdiff_t tile, ptrdiff_t extent) {
  shape_sweep sweep = {0, skew ? 0 : extent - tile, extent - tile, tile, skew};
  return sweep;
}

SHAPE_KERNEL bool shape_sweep_next(shape_sweep *sweep) {
  sweep->start += sweep->tile;
  if (!SHAPE_UNLIKELY(sweep->start > sweep->stop)) return true;
  if (sweep->start == sweep->last + sweep->tile) return false;
  sweep->start = sweep->stop < sweep->last ? sweep->tile - sweep->skew : sweep->last;
  sweep->stop = sweep->last;
  return true;
}

// The steps of a loop that fall to one thread.
typedef struct shape_share {
  ptrdiff_t first;
  ptrdiff_t count;
} shape_share;

// A share is empty or has at least `grain` steps, which is no more than `extent`.
SHAPE_KERNEL shape_share shape_share_of(ptrdiff_t extent, ptrdiff_t grain, int part, int parts) {
  shape_share share = {0, 0};
  if (part < 0 || part >= parts) return share;
  ptrdiff_t each = extent / grain / parts, spare = extent / grain % parts;
  ptrdiff_t plain = parts - spare; // the last `spare` shares have one grain more
  share.first = (part * each + (part > plain ? part - plain : 0)) * grain;
  share.count = part == parts - 1 ? extent - share.first : (each + (part >= plain)) * grain;
  return share;
}

#endif
