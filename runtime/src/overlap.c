// Whether two elements of a layout share an offset: whether some steps along its axes, not all
// zero, cancel out. With the strides in falling order an axis can only take a step that the
// smaller strides can undo, so an ordinary layout is settled in one try per axis.
//
// Each block counts as an axis of its own. The sign of a stride does not matter, since steps go
// both ways.
#include <shape/detail/algebra.h>

enum { SEARCH_BUDGET = 1 << 20, MOST_AXES = SHAPE_MAX_RANK + SHAPE_MAX_BLOCKS };

typedef struct {
  int count;
  int32_t budget;
  int64_t reach;           // of all the axes together
  int64_t last[MOST_AXES]; // the largest index
  int64_t stride[MOST_AXES];
} search;

// Whether steps on the axes from `axis` on can sum to `distance`. `reach` is the furthest they go.
static bool can_cover(search *s, int axis, int64_t distance, int64_t reach, bool moved) {
  if (axis == s->count) return moved;
  int64_t stride = s->stride[axis], last = s->last[axis];
  int64_t rest = reach - last * stride;
  if (distance < 0) distance = -distance;
  int64_t step = distance > rest ? (distance - rest - 1) / stride + 1 : (distance - rest) / stride;
  if (step < (moved ? -last : 0)) step = moved ? -last : 0;
  for (; step <= last && step * stride - rest <= distance; step++)
    if (--s->budget < 0 || can_cover(s, axis + 1, distance - step * stride, rest, moved || step))
      return true;
  return false;
}

// Keeps the strides in falling order. An axis of one index takes no steps, and is left out.
static void add_axis(search *s, int64_t last, int64_t stride) {
  if (last == 0) return;
  int place = s->count++;
  for (; place > 0 && s->stride[place - 1] < stride; place--) {
    s->stride[place] = s->stride[place - 1];
    s->last[place] = s->last[place - 1];
  }
  s->stride[place] = stride;
  s->last[place] = last;
  s->reach += last * stride;
}

bool shape_layout_overlaps(const shape_layout *layout) {
  for (int axis = 0; axis < layout->rank; axis++)
    if (layout->extent[axis] == 0) return false;
  search s; // clearing its arrays would take longer than most searches do
  s.count = 0;
  s.budget = SEARCH_BUDGET;
  s.reach = 0;
  for (int axis = 0; axis < layout->rank; axis++) {
    int64_t last_group = (layout->extent[axis] - 1) / shape_layout_group(layout, axis);
    add_axis(&s, last_group, shape_magnitude(layout->stride[axis]));
  }
  for (int i = 0; i < layout->block_count; i++)
    add_axis(&s, layout->block[i].size - 1, layout->block[i].stride);
  bool repeats = s.count > 0 && s.stride[s.count - 1] == 0;
  return repeats || can_cover(&s, 0, 0, s.reach, false);
}
