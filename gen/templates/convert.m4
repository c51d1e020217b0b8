// Conversions. Local names have no underscore, so that they cannot hide a generated name.

TEMPLATE(write_includes(emitter *e), <<<
#include <shape/detail/convert.h>
@if converts_packed_types(e->file)
#include <shape/detail/packed/convert.h>
@end
>>>)

TEMPLATE(write_cases(emitter *e, const declaration *d), <<<
@do const convert_plan *plan = d->conversion->plan
@do int number = 0
@for const convert_case *c = plan->cases.items; c < plan->cases.items + plan->cases.count; c++
@if c->field
  if (${c->field} == ${c->value}) {
@end
@for size_t i = 0; i < c->tasks.count; i++
@do emit_task_call(e, d, c->tasks.items[i], number++, c->field ? 2 : 1)
@end
@if c->field
    return SHAPE_OK;
  }
@end
@end
>>>)

TEMPLATE(write_elements(emitter *e, const conversion *k), <<<
@do const element_words w = words_for_elements(e, k)
@do const int rank = k->to->layout.rank
@do const char *to = emit_dtype(e, k->to->dtype), *from = emit_dtype(e, k->from->dtype)
@do const char *indent = convert_indent(e, rank + 1)

  /* The blocks of the two sides have too little in common to copy more than an element at once. */
  const shape_share share = shape_share_of(${w.padded[w.shared]}, 1, part, parts);
@if k->is_scaled || k->padded_axes
  const shape_values values = ${convert_values(e, k, true, k->padded_axes != 0)};
@end
@if k->padded_axes && !*w.is_fill
  (void)values;
@end
@for int i = 0; i < rank; i++
@if i == w.shared
${convert_indent(e, i + 1)}for (ptrdiff_t i${i} = share.first; i${i} < share.first + share.count; i${i}++) { /* ${k->to->axes[i].name} */
@else
${convert_indent(e, i + 1)}for (ptrdiff_t i${i} = 0; i${i} < ${w.padded[i]}; i${i}++) { /* ${k->to->axes[i].name} */
@end
@end
${indent}void *element = to${w.dst};
@if *w.is_zero
${indent}if (${w.is_zero}) {
${indent}  shape_store_bits(element, sizeof *to, 0);
${indent}  continue;
${indent}}
@end
@if *w.is_fill
${indent}if (${w.is_fill}) {
${indent}  shape_store_bits(element, sizeof *to, values.fill);
${indent}  continue;
${indent}}
@end
@if k->is_scaled
${indent}shape_scale_element(element, ${to}, from${w.src}, ${from}, values.scale[${w.pair}], shape_bias_at(&values, ${w.pair}));
@else
${indent}shape_cast_element(element, ${to}, from${w.src}, ${from});
@end
@for int i = rank; i > 0; i--
${convert_indent(e, i)}}
@end
>>>)

TEMPLATE(write_planned(emitter *e, const declaration *d), <<<
@do const conversion *k = d->conversion
@do const uses used = uses_of(k)
@do const char *unread = unread_list(e, k, used)
@do emit_convert_checks(e, d)
@if used.fills
  const uint64_t bits = shape_element_bits(${emit_dtype(e, k->to->dtype)}, &fill, ${emit_dtype(e, convert_fill_dtype(k))});
@end
@if *unread
  ${unread};
@end
@if k->plan->method == CONVERT_BY_ELEMENT
@do write_elements(e, k)
@else
@do write_cases(e, d)
@end
@if conversion_returns_status(k)
  return SHAPE_OK;
@end
>>>)

TEMPLATE(write_rows(emitter *e, const declaration *d), <<<
@do emit_convert_checks(e, d)
@do emit_packed_rows(e, d)
@if conversion_returns_status(d->conversion)
  return SHAPE_OK;
@end
>>>)

TEMPLATE(write_unplanned(emitter *e, const declaration *d), <<<
@do const conversion *k = d->conversion
@if conversion_returns_status(k)
  if (!dst || !src) return SHAPE_BAD_ARGUMENT;
@else
  SHAPE_CHECK_INDEX("${d->id.c_name}", "part", part, parts);
@end
  const int axes[] = {${axis_list(e, k)}}; /* for each axis of dst, that of src */
  const shape_layout written = ${convert_dst_layout(e, k)};
  const shape_layout given = ${src_layout(e, k)};
  const shape_tensor to = shape_tensor_from(${dst_arguments(e, k)}, &written);
  const shape_tensor from = shape_tensor_from(${src_arguments(e, k)}, &given);
@if k->padded_axes
  const int64_t start[] = {${convert_start_list(e, k)}};
@end
  const shape_convert_options options = {${option_list(e, k)}};
@if conversion_returns_status(k)
  return shape_convert_part(to, from, axes, &options, part, parts);
@else
  shape_convert_part(to, from, axes, &options, part, parts);
@end
>>>)

// Each start that the sizes give becomes a local, as each `?` is a parameter.
TEMPLATE(write_open_starts(emitter *e, const conversion *k), <<<
  const shape_status sized = ${emit_sizes_check(e)};
  if (sized != SHAPE_OK) return sized;
@for int i = 0; i < k->to->layout.rank; i++
@if k->open_start[i]
  const int64_t start${i} = ${formula_checked_text(e->memory, *k->open_start[i], NO_HANDLE)};
  if (shape_is_fault(start${i})) return shape_size_status(start${i});
  if (shape_size_is_outside(start${i}, PTRDIFF_MAX)) return SHAPE_OUT_OF_RANGE;
@if !formula_is_constant(k->start[i])
  const ptrdiff_t ${formula_whole_text(e->memory, k->start[i], NO_HANDLE)} = (ptrdiff_t)start${i};
@end
@end
@end
>>>)

TEMPLATE(write_functions(emitter *e, const declaration *d, const signature *s), <<<

@do write_summary(e, d)
SHAPE_FUNCTION ${s->result} ${d->id.c_name}_part(${s->parameters}, int part, int parts) {
@if d->conversion->takes_sizes
@do write_open_starts(e, d->conversion)
@end
@if d->conversion->plan->method == CONVERT_AT_RUN_TIME
@do write_unplanned(e, d)
@elif d->conversion->plan->method == CONVERT_IN_ROWS
@do write_rows(e, d)
@else
@do write_planned(e, d)
@end
}
@if !emit_is_bare(e, &d->id)

@do emit_comment(e, NO_INDENT, NULL, d->id.doc)
SHAPE_FUNCTION ${s->result} ${d->id.c_name}(${s->parameters}) {
@if conversion_returns_status(d->conversion)
  return ${d->id.c_name}_part(${s->arguments}, 0, 1);
@else
  ${d->id.c_name}_part(${s->arguments}, 0, 1);
@end
}
@end
>>>)
