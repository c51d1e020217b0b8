// One task of a conversion. Its number comes first in its names, so no two conversions share one.

TEMPLATE(write_definition(emitter *e, const declaration *d, const convert_task *task, int number), <<<
@do const conversion *k = d->conversion
@do const patch_words w = words_for_patch(e, task)
@do const convert_loop *run = task->role[ROLE_RUN]

/* ${d->id.name}: ${convert_summary(e, task)}. */
SHAPE_KERNEL shape_patch shape_patch${number}_${d->id.c_name}(const ptrdiff_t *open) {
  shape_patch patch = shape_patch_of(${w.role[ROLE_RUN]});${axes_comment(e, k, run)}
@for int role = ROLE_RUN + 1; role < ROLE_COUNT; role++
@if task->role[role]->guess.axes
  patch.${role_fields[role]} = ${w.role[role]};${axes_comment(e, k, task->role[role])}
@end
@end
@if k->is_scaled && !task->box.only_fills
  patch.is_scaled = true;
@end
@if run->guess.scale
  patch.run_scale = ${run->guess.scale};
@end
@if task->box.lead
  patch.lead = ${task->box.lead};
@end
@if task->box.padding
  patch.padding = ${task->box.padding};
@end
@if task->lanes > 1
  patch.lanes = ${task->lanes};
@end
@if task->tile_inner > 1
  patch.tile_inner = ${task->tile_inner};
@end
@if task->tile_outer > 1
  patch.tile_outer = ${task->tile_outer};
@end
@if w.open_count == 0
  (void)open;
@end
  return patch;
}
SHAPE_DEFINE_TASK(shape_task${number}_${d->id.c_name}, ${convert_kernel_name(task->kind)}, ${emit_dtype(e, k->to->dtype)}, ${emit_dtype(e, k->from->dtype)}, shape_patch${number}_${d->id.c_name})
>>>)

TEMPLATE(write_call(emitter *e, const declaration *d, const convert_task *task, int number, int depth), <<<
@do const conversion *k = d->conversion
@do const patch_words w = words_for_patch(e, task)
@do const char *condition = task_condition(e, task)
@do const int loops = (int)task->around.count
@if *condition
${convert_indent(e, depth)}if (${condition}) {
@else
${convert_indent(e, depth)}{
@end
@if task->shared
${convert_indent(e, depth + 1)}const shape_share share = shape_share_of(${whole_text(e, task->shared->extent)}, ${task->grain}, part, parts);
@end
@if w.open_count
${convert_indent(e, depth + 1)}const ptrdiff_t open[] = {${open_list(e, &w)}};
@end
@for int i = loops - 1; i >= 0; i--
${convert_indent(e, depth + loops - i)}for (${loop_header(e, task, i)})${axes_comment(e, k, task->around.items[i])}
@end
${convert_indent(e, depth + loops + 1)}shape_task${number}_${d->id.c_name}(${call_arguments(e, k, task, &w)});
${convert_indent(e, depth)}}
>>>)
