// What a call of shape_copy costs on small tensors, where checking and planning are most of it.
#include "support/timing.h"

#include <shape/shape.h>

#include <stdio.h>

enum { ROUNDS = 40, CALLS = 2000, RANK = 3 };

typedef struct {
  const char *name;
  shape_dtype to, from;
  int64_t extents[RANK];
  int order[RANK]; // of the destination's axes in memory
  int64_t spare;   // columns of the source that a crop leaves out
} copy;

static const copy copies[] = {
    {"4 floats", SHAPE_F32, SHAPE_F32, {1, 1, 4}, {0, 1, 2}, 0},
    {"256 floats", SHAPE_F32, SHAPE_F32, {1, 16, 16}, {0, 1, 2}, 0},
    {"a crop of 8 x 8 bytes", SHAPE_U8, SHAPE_U8, {1, 8, 8}, {0, 1, 2}, 24},
    {"transpose 3 x 3 doubles", SHAPE_F64, SHAPE_F64, {1, 3, 3}, {0, 2, 1}, 0},
    {"transpose 4 x 4 floats", SHAPE_F32, SHAPE_F32, {1, 4, 4}, {0, 2, 1}, 0},
    {"transpose 16 x 16 floats", SHAPE_F32, SHAPE_F32, {1, 16, 16}, {0, 2, 1}, 0},
    {"10 bytes to floats", SHAPE_F32, SHAPE_U8, {1, 1, 10}, {0, 1, 2}, 0},
    {"64 floats to f16", SHAPE_F16, SHAPE_F32, {1, 1, 64}, {0, 1, 2}, 0},
    {"4 x 4 RGB to float planes", SHAPE_F32, SHAPE_U8, {4, 4, 3}, {2, 0, 1}, 0},
    {"8 x 8 RGB to float planes", SHAPE_F32, SHAPE_U8, {8, 8, 3}, {2, 0, 1}, 0},
    {"transpose 12 x 12 i16 to f16", SHAPE_F16, SHAPE_I16, {1, 12, 12}, {0, 2, 1}, 0},
};

static bool make_sides(const copy *c, shape_tensor *dst, shape_tensor *src) {
  static double in[1024], out[1024];
  const int64_t whole[RANK] = {c->extents[0], c->extents[1], c->extents[2] + c->spare};
  const shape_arrangement arrangement = {.order = {c->order[0], c->order[1], c->order[2]}};
  shape_layout layout;
  return !shape_tensor_init(src, in, sizeof in, c->from, whole, RANK) &&
         !shape_view_slice(src, 2, 0, c->extents[2]) &&
         !shape_layout_arrange(&layout, c->extents, RANK, &arrangement, NULL) &&
         !shape_tensor_wrap(dst, out, sizeof out, c->to, &layout);
}

// The best of several rounds; negative if the copy is refused.
static double nanoseconds_a_call(const shape_tensor *dst, const shape_tensor *src) {
  double best = 1e9;
  for (int round = 0; round < ROUNDS; round++) {
    double start = timing_seconds();
    for (int call = 0; call < CALLS; call++)
      if (shape_copy(dst, src)) return -1;
    double seconds = timing_seconds() - start;
    if (seconds < best) best = seconds;
  }
  return best * 1e9 / (double)CALLS;
}

int main(void) {
  printf("%-30s %9s\n", "shape_copy on", "ns a call");
  for (const copy *c = copies; c < copies + sizeof copies / sizeof *copies; c++) {
    shape_tensor dst, src;
    double time = make_sides(c, &dst, &src) ? nanoseconds_a_call(&dst, &src) : -1;
    if (time < 0) return 1;
    printf("%-30s %9.1f\n", c->name, time);
  }
  return 0;
}
