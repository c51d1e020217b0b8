// The lines with which a conversion's `_part` begins.

TEMPLATE(write_pointers(emitter *e, const conversion *k), <<<
  ${emit_element(k->to->dtype)} *to = ${to_value(e, k)};
  const ${emit_element(k->from->dtype)} *from = ${from_value(e, k)};
>>>)

TEMPLATE(write_fixed_checks(emitter *e, const declaration *d), <<<
  SHAPE_CHECK_INDEX("${d->id.c_name}", "part", part, parts);
@do write_pointers(e, d->conversion)
>>>)

TEMPLATE(write_argument_checks(emitter *e, const conversion *k, const refusals *r), <<<
  if (${null_arguments(k)}) return SHAPE_BAD_ARGUMENT;
  if (part < 0 || part >= parts) return SHAPE_OUT_OF_RANGE;
@do return_if(e, r->negative, SHAPE_NEGATIVE)
@do return_if(e, r->mismatch, SHAPE_MISMATCH)
@do return_if(e, r->out_of_range, SHAPE_OUT_OF_RANGE)
@if type_is_handle(k->to)
  if (dst->read_only) return SHAPE_READ_ONLY;
@end
@do return_if(e, r->dst_empty, SHAPE_OK)
@if k->plan->always_searched
  const shape_layout layout = ${convert_dst_layout(e, k)};
  if (shape_layout_overlaps(&layout)) return SHAPE_OVERLAP;
@elif *r->crowded
  if (${r->crowded}) {
    const shape_layout layout = ${convert_dst_layout(e, k)};
    if (shape_layout_overlaps(&layout)) return SHAPE_OVERLAP;
  }
@end
>>>)

TEMPLATE(write_memory_checks(emitter *e, const conversion *k, const char *is_same, const char *has_same_lowest), <<<
@do write_pointers(e, k)
@if !type_is_empty(k->to)
  const shape_status status = shape_sides_check(${side_arguments(e, k)}, ${reads_source(e, k)});
@do return_if(e, is_same, SHAPE_OK)
  if (status != SHAPE_OK) return status;
@do return_if(e, has_same_lowest, SHAPE_OVERLAP)
@end
>>>)
