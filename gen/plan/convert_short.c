// The chooser takes an open loop to be long, and so picks the largest tiles. A kernel goes an
// element at a time through a loop that turns out shorter than its tile, which is many times
// slower. So such a task gets a second one with the smallest tiles, and the lengths decide which of
// the two runs.
#include "plan/convert_nest.h"

#include <shape/detail/signed.h>
#include <shape/detail/traits.h>

enum {
  NARROWEST = 16,   // bytes of a vector
  FEWEST_LANES = 8, // that are worth casting at once
};

// Shrinks a tile whose loop is open, and notes the length that the larger one needs.
static void shrink(pool *memory, convert_task *shorter, convert_role role, int *tile,
                   int smallest) {
  const convert_loop *loop = shorter->role[role];
  if (!loop->guess.is_open || *tile <= smallest) return;
  LIST_PUSH(memory, shorter->tiles, (convert_tile){loop->extent, *tile});
  *tile = smallest;
}

// Smaller tiles of a transposition are square, as their rows may be no longer than their columns.
static void shrink_transposition(pool *memory, convert_task *shorter, int item) {
  bool is_lane = (item & (item - 1)) == 0;
  if (!is_lane) return;
  int side = NARROWEST / item;
  shrink(memory, shorter, ROLE_INNER, &shorter->tile_inner, side);
  shrink(memory, shorter, ROLE_OUTER, &shorter->tile_outer, side);
  if (shorter->tile_inner <= side && shorter->tile_outer > side) shorter->tile_outer = side;
  if (shorter->kind == SHAPE_KERNEL_STAGED) shorter->kind = SHAPE_KERNEL_TRANSPOSE;
}

const convert_task *convert_for_short_loops(pool *memory, const conversion *k, convert_task *task) {
  convert_task shorter = *task;
  int from_size = shape_bytes_of(k->from->dtype);
  int least_size = (int)shape_signed_min(from_size, shape_bytes_of(k->to->dtype));
  int run = (int)shape_signed_min(task->role[ROLE_RUN]->guess.extent, NARROWEST);
  if (task->kind == SHAPE_KERNEL_RUNS) {
    bool only_moves = k->to->dtype == k->from->dtype && !k->is_scaled;
    int lanes = only_moves ? NARROWEST / least_size : FEWEST_LANES;
    shrink(memory, &shorter, ROLE_RUN, &shorter.lanes, lanes);
  } else if (task->kind == SHAPE_KERNEL_REGROUP && task->role[ROLE_OUTER]->guess.scale == 0) {
    shrink(memory, &shorter, ROLE_OUTER, &shorter.lanes, NARROWEST / (run * least_size));
  } else if (task->kind != SHAPE_KERNEL_REGROUP && task->kind != SHAPE_KERNEL_FILL) {
    shrink_transposition(memory, &shorter, run * from_size);
  }
  if (shorter.tiles.count == 0) return NULL;
  task->tiles = shorter.tiles;
  shorter.is_for_short = true;
  convert_task *kept = POOL_NEW(memory, convert_task);
  *kept = shorter;
  return kept;
}
