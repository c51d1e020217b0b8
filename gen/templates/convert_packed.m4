// A conversion to or from a packed type, after its checks have declared `to` and `from`.

TEMPLATE(write_caster(emitter *e, const declaration *d, const row_words *w), <<<
@do const conversion *k = d->conversion

/* ${d->id.name}: between the values of its two sides. */
@if w->is_dense
SHAPE_DEFINE_DENSE_CASTER(shape_caster_of_${d->id.c_name}, ${w->to}, ${w->from}, ${truth(k->is_scaled)}, ${w->walks_scales})
@else
SHAPE_DEFINE_CASTER(shape_caster_of_${d->id.c_name}, ${w->to}, ${w->from}, ${truth(k->is_scaled)})
@end
>>>)

TEMPLATE(write_one_run(emitter *e, const conversion *k), <<<
  const shape_share share = shape_share_of_run(${run_length(e, k)}, part, parts);
@if shape_dtype_is_packed(k->from->dtype)
  shape_decode_${shape_dtype_name(k->from->dtype)}(to + share.first, from, share.first, 1, share.count);
@else
  shape_encode_${shape_dtype_name(k->to->dtype)}(to, share.first, from + share.first, share.count);
@end
>>>)

TEMPLATE(write_job(emitter *e, const declaration *d, const row_words *w), <<<
@do const conversion *k = d->conversion
  ${storage(k->to)} shape_layout written = ${convert_dst_layout(e, k)};
  ${storage(k->from)} shape_layout given = ${src_layout(e, k)};
@if type_is_handle(k->to) && shape_dtype_is_quantised(k->to->dtype)
  const shape_status whole = shape_packed_layout_check(&written, ${emit_dtype(e, k->to->dtype)});
  if (whole != SHAPE_OK) return whole;
@end
  shape_packed_job job = shape_packed_job_of(to, ${emit_dtype(e, k->to->dtype)}, &written, from, ${emit_dtype(e, k->from->dtype)}, &given);
  job.row_axis = ${row_axis(k)};
@if k->padded_axes
  const int64_t start[] = {${convert_start_list(e, k)}};
  const uint64_t bits = shape_element_bits(${w->to}, &fill, ${emit_dtype(e, convert_fill_dtype(k))});
  job.starts = start;
@end
@if k->is_scaled
  job.is_scaled = true;
  job.scaled_axis = ${k->scale_axis};
@end
@if k->is_scaled || k->padded_axes
  job.values = ${convert_values(e, k, true, k->padded_axes != 0)};
@end
@if w->decodes
  job.decode = shape_decode_${shape_dtype_name(k->from->dtype)};
@end
@if w->casts
  job.cast = shape_caster_of_${d->id.c_name};
@end
@if w->encodes
  job.encode = shape_encode_${shape_dtype_name(k->to->dtype)};
@end
  shape_packed_convert(&job, part, parts);
>>>)
