// Whether two elements of a layout share an offset: whether some steps along its axes, not all
// zero, cancel out. With the strides in falling order an axis can only take a step that the
// smaller strides can undo, so an ordinary layout is settled in one try per axis.
#include <shape/detail/algebra.h>

enum { SEARCH_BUDGET = 1 << 20 };

typedef struct {
  int count;
  int32_t budget;
  int64_t last[SHAPE_MAX_RANK]; // the largest index
  int64_t stride[SHAPE_MAX_RANK];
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

bool shape_layout_overlaps(const shape_layout *layout) {
  for (int axis = 0; axis < layout->rank; axis++)
    if (layout->extent[axis] == 0) return false;
  search s; // clearing its arrays would take longer than most searches do
  s.count = 0;
  s.budget = SEARCH_BUDGET;
  int64_t reach = 0;
  for (int axis = 0; axis < layout->rank; axis++) {
    // Blocks lie inside every other stride without overlap, so only whole groups of them count.
    int64_t last = (layout->extent[axis] - 1) / shape_layout_group(layout, axis);
    int64_t stride = layout->stride[axis];
    if (last == 0) continue;
    if (stride == 0) return true;
    int place = s.count++;
    for (; place > 0 && s.stride[place - 1] < stride; place--) {
      s.stride[place] = s.stride[place - 1];
      s.last[place] = s.last[place - 1];
    }
    s.stride[place] = stride;
    s.last[place] = last;
    reach += last * stride;
  }
  return can_cover(&s, 0, 0, reach, false);
}
