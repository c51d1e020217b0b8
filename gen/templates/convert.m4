// Conversions. Local names have no underscore, so that they cannot hide a generated name.

TEMPLATE(write_includes(emitter *e), <<<
#include <shape/convert.h>
>>>)

TEMPLATE(write_task(emitter *e, const conversion *k, const convert_task *task, bool is_first), <<<
@do const shape_task *work = &task->work
@do const task_words w = words_for_task(e, k, task, is_first)
@do const int count = work->around.count

  /* ${convert_summary(e, work)} */
  ${w.share} = shape_share_of(${task->shared->extent}, ${task->grain}, part, parts);
  ${w.patch} = shape_patch_of(${extent_of(e, task, &work->run)});${axes_comment(e, k, &work->run)}
@for const patch_loop *p = w.loops; p < w.loops + PATCH_LOOPS; p++
@if p->loop->axes
  patch.${p->field} = shape_loop_of(${extent_of(e, task, p->loop)}, ${p->loop->dst}, ${p->loop->src});${axes_comment(e, k, p->loop)}
@end
@end
@if work->around.padding
  patch.padding = ${work->around.padding};
@end
@if work->lanes > 1
  patch.lanes = ${work->lanes};
@end
@if work->tile_inner > 1
  patch.tile_inner = ${work->tile_inner};
@end
@if work->tile_outer > 1
  patch.tile_outer = ${work->tile_outer};
@end
@if w.guards
  if (share.count > 0)
@end
@for int i = count - 1; i >= 0; i--
@if &work->around.loop[i] == task->shared
${indent(e, w.guards + count - 1 - i)}for (ptrdiff_t i${i} = share.first; i${i} < share.first + share.count; i${i}++)${axes_comment(e, k, task->shared)}
@else
${indent(e, w.guards + count - 1 - i)}for (ptrdiff_t i${i} = 0; i${i} < ${work->around.loop[i].extent}; i${i}++)${axes_comment(e, k, &work->around.loop[i])}
@end
@end
${indent(e, w.guards + count)}${w.kernel}(${w.arguments});
>>>)

TEMPLATE(write_elements(emitter *e, const conversion *k), <<<
@do const element_words w = words_for_elements(e, k)
@do const int rank = k->to->layout.rank

  /* The blocks of the two sides have too little in common to copy more than an element at once. */
  shape_share share = shape_share_of(${w.padded[w.shared]}, 1, part, parts);
@for int i = 0; i < rank; i++
@if i == w.shared
${indent(e, i)}for (ptrdiff_t i${i} = share.first; i${i} < share.first + share.count; i${i}++) /* ${k->to->axes[i].name} */
@else
${indent(e, i)}for (ptrdiff_t i${i} = 0; i${i} < ${w.padded[i]}; i${i}++) /* ${k->to->axes[i].name} */
@end
@end
@if *w.outside
${indent(e, rank)}if (${w.outside})
${indent(e, rank + 1)}shape_store_bits(to${w.dst}, ${shape_dtype_bytes(k->to->dtype)}, 0);
${indent(e, rank)}else
@end
${indent(e, rank + !!*w.outside)}shape_cast_element(to${w.dst}, ${emit_dtype(e, k->to->dtype)}, from${w.src}, ${emit_dtype(e, k->from->dtype)});
>>>)

TEMPLATE(write_fixed(emitter *e, const declaration *d, const conversion *k, const convert_plan *plan), <<<
SHAPE_FUNCTION void ${d->id.c_name}_part(${k->to->id.c_name} *SHAPE_RESTRICT dst, const ${k->from->id.c_name} *SHAPE_RESTRICT src, int part, int parts) {
  SHAPE_CHECK_INDEX("${d->id.c_name}", "part", part, parts);
@if plan->tasks.count || plan->by_element
  ${emit_element(k->to->dtype)} *to = ${k->to->id.c_name}_data(dst);
  const ${emit_element(k->from->dtype)} *from = ${k->from->id.c_name}_data_const(src);
@else
  (void)dst, (void)src;
@end
@for size_t i = 0; i < plan->tasks.count; i++
@do write_task(e, k, plan->tasks.items[i], i == 0)
@end
@if plan->by_element
@do write_elements(e, k)
@end
}

@do emit_comment(e, NO_INDENT, NULL, d->id.doc)
SHAPE_FUNCTION void ${d->id.c_name}(${k->to->id.c_name} *SHAPE_RESTRICT dst, const ${k->from->id.c_name} *SHAPE_RESTRICT src) {
  ${d->id.c_name}_part(dst, src, 0, 1);
}
>>>)

TEMPLATE(write_late(emitter *e, const declaration *d, const conversion *k), <<<
SHAPE_FUNCTION shape_status ${d->id.c_name}_part(${emit_receiver(k->to, TWINS)}${k->to->id.c_name} *dst, const ${k->from->id.c_name} *src, int part, int parts) {
  const int axes[] = {${axis_numbers(e, k)}}; /* for each axis of dst, that of src */
  if (!dst || !src) return SHAPE_BAD_ARGUMENT;
  return shape_copy_part(${k->to->id.c_name}_generic(dst), ${k->from->id.c_name}_generic_const(src), axes, part, parts);
}

@do emit_comment(e, NO_INDENT, NULL, d->id.doc)
SHAPE_FUNCTION shape_status ${d->id.c_name}(${emit_receiver(k->to, TWINS)}${k->to->id.c_name} *dst, const ${k->from->id.c_name} *src) {
  return ${d->id.c_name}_part(dst, src, 0, 1);
}
>>>)
