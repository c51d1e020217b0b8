// What the rules that choose a kernel share. choose.c explains them.
#ifndef SHAPE_COPY_CHOOSE_H
#define SHAPE_COPY_CHOOSE_H

#include <shape/detail/convert/plan.h>
#include <shape/detail/signed.h>
#include <shape/detail/traits.h>

enum {
  WIDEST = 64,      // bytes of a vector, and of a cache line
  NARROWEST = 16,   // bytes of a vector
  LARGEST_ITEM = 8, // bytes
};

SHAPE_BEGIN_PRIVATE

// Each fills in a task but for its batch, or says that its kernel does not suit the nest. With
// `with_run`, the nest's innermost loop is a run that moves as one item.
bool shape_choose_regroup(shape_task *task, const shape_nest *nest, shape_dtype to,
                          shape_dtype from, bool with_run);
bool shape_choose_transpose(shape_task *task, const shape_nest *nest, shape_dtype to,
                            shape_dtype from, bool with_run);

// shape_choose_task, among only the kernels of which shape_copy has every size: those for runs, and
// those that transpose items of 1, 2, 4 or 8 bytes.
bool shape_choose_common_task(shape_task *task, const shape_nest *nest, shape_dtype to,
                              shape_dtype from);

// Puts every loop around the kernel, but for the run if `with_run`.
void shape_task_start(shape_task *task, shape_kernel_kind kind, const shape_nest *nest,
                      bool with_run);

// Each of these removes a loop from a nest. If there is no such loop, it gives one of a single
// turn.
shape_plan_loop shape_take_loop(shape_nest *nest, int index);
// This also takes a loop that runs backwards in the source, and reverses it.
shape_plan_loop shape_take_by_src(shape_nest *nest, int64_t stride);

// The length, in items, that covers `extent` at the least cost in overlapping tiles. `costs` are
// those of an item when a tile has 64, 32 or 16 bytes.
int shape_cheapest_length(int64_t extent, int item, int longest, const int costs[3]);

SHAPE_END_PRIVATE

static inline shape_plan_loop take_innermost(shape_nest *nest) {
  return shape_take_loop(nest, 0);
}

// The largest power of two that passes neither `value` nor `limit`, which is one itself.
static inline int power_of_two_within(int64_t value, int limit) {
  while (limit > value) limit /= 2;
  return limit;
}

static inline int64_t item_bytes(const shape_task *task, shape_dtype dtype) {
  return task->run.extent * shape_bytes_of(dtype);
}

// Whether vectors can hold an item of so many bytes as one lane.
static inline bool is_lane(int64_t bytes) {
  return bytes <= LARGEST_ITEM && (bytes & (bytes - 1)) == 0;
}

#endif
