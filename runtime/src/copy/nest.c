// Changes to a nest that leave it writing the same elements.
#include <shape/detail/convert/plan.h>

void shape_nest_copy(shape_nest *copy, const shape_nest *nest) {
  SHAPE_MEMCPY(copy, nest, offsetof(shape_nest, loop));
  for (int i = 0; i < nest->count; i++) copy->loop[i] = nest->loop[i];
}

void shape_nest_reverse(shape_nest *nest, shape_plan_loop *loop) {
  int64_t last = loop->extent - 1;
  nest->dst_start += last * loop->dst;
  nest->src_start += last * loop->src;
  nest->scale_start += last * loop->scale;
  loop->dst = -loop->dst;
  loop->src = -loop->src;
  loop->scale = -loop->scale;
  loop->is_reversed = !loop->is_reversed;
}

// An insertion sort, which drops idle loops and turns backward ones round as it goes.
static void sort_loops(shape_nest *nest) {
  int sorted = 0;
  for (int i = 0; i < nest->count; i++) {
    shape_plan_loop loop = nest->loop[i];
    bool carries_padding = loop.dst == 1 && shape_nest_is_padded(nest);
    if (loop.extent == 1 && !carries_padding) continue;
    if (loop.dst < 0) shape_nest_reverse(nest, &loop);
    int place = sorted++;
    for (; place > 0 && nest->loop[place - 1].dst > loop.dst; place--)
      nest->loop[place] = nest->loop[place - 1];
    nest->loop[place] = loop;
  }
  nest->count = sorted;
}

// Whether a turn of `outer` goes just where one more turn of `inner` would.
static bool continues(const shape_plan_loop *outer, const shape_plan_loop *inner) {
  return outer->dst == inner->dst * inner->extent && outer->src == inner->src * inner->extent &&
         outer->scale == inner->scale * inner->extent;
}

void shape_nest_simplify(shape_nest *nest) {
  sort_loops(nest);
  if (nest->count == 0) return;
  int last = 0;
  for (int i = 1; i < nest->count; i++) {
    const shape_plan_loop *loop = &nest->loop[i];
    if (continues(loop, &nest->loop[last])) {
      nest->loop[last].extent *= loop->extent;
      nest->loop[last].axes |= loop->axes;
    } else {
      nest->loop[++last] = *loop;
    }
  }
  nest->count = last + 1;
}

int64_t shape_nest_size(const shape_nest *nest) {
  if (nest->count == 0) return 1;
  int64_t size = nest->lead + nest->loop[0].extent + nest->padding;
  for (int i = 1; i < nest->count; i++) size *= nest->loop[i].extent;
  return size;
}
