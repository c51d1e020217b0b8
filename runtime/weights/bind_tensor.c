// Compares a stored tensor with the member that is to point at it.
#include "binder.h"

static bool takes_raw_bytes(const shape_bind_tensor *wanted, const stored_tensor *stored) {
  return stored->type->raw && !wanted->takes_any_dtype && wanted->dtype == SHAPE_U8;
}

format_shape shape_binder_offered_shape(const shape_bind_tensor *wanted,
                                        const stored_tensor *stored) {
  format_shape own = {0}, bytes;
  for (int axis = 0; axis < stored->rank; axis++) format_add_extent(&own, stored->extents[axis]);
  if (!takes_raw_bytes(wanted, stored)) return own;
  shape_stored_shape(&bytes, stored->type, &own);
  return bytes;
}

// As in: net.gguf: tensor "w" is Q4_0[64, 32], but the model has f32[64, 64] (dim = 64).
static shape_status fail_on_tensor(binder *b, shape_status status, const stored_tensor *stored,
                                   const shape_bind_member *member, const shape_layout *wanted,
                                   const char *detail) {
  const shape_bind_tensor *tensor = member->tensor;
  const char *dtype = tensor->takes_any_dtype ? "?" : shape_dtype_name(tensor->dtype);
  return shape_catalog_report(
      b->files, status, stored->shard->path, "tensor %s is %s%s, but the model has %s%s%s%s",
      QUOTED(stored->key), shape_stored_format(stored->type),
      EXTENTS(stored->extents, stored->rank), dtype, EXTENTS(wanted->extent, wanted->rank), detail,
      shape_binder_list_sizes(b).text);
}

static bool has_raw_format(const stored_tensor *stored, const char *wanted) {
  const char *format = stored->raw_label ? stored->raw_label : stored->type->raw;
  const char *suffix = stored->shard->is_big_endian ? BIG_ENDIAN_SUFFIX : "";
  return format && span_starts_with(span_of_string(wanted), format) &&
         strcmp(wanted + strlen(format), suffix) == 0;
}

static bool is_row_major(const shape_layout *layout) {
  shape_layout plain;
  return shape_layout_arrange(&plain, layout->extent, layout->rank, NULL, NULL) == SHAPE_OK &&
         shape_layout_equal(layout, &plain);
}

shape_status shape_binder_check_tensor(binder *b, const bind_path *path,
                                       const stored_tensor *stored, shape_dtype *dtype) {
  const shape_bind_member *member = path->member;
  const shape_bind_tensor *tensor = member->tensor;
  shape_layout own, from;
  const shape_layout *wanted = member->from ? &from : &own;
  shape_status status = tensor->shape.layout(&own, b->sizes);
  if (status == SHAPE_OK && member->from) status = member->from->layout(&from, b->sizes);
  if (status != SHAPE_OK) return shape_binder_fail_on_sizes(b, status, path);

  bool has_dtype = shape_stored_dtype(stored, dtype);
  if (takes_raw_bytes(tensor, stored))
    *dtype = SHAPE_U8;
  else if (!has_dtype && tensor->takes_any_dtype)
    return fail_on_tensor(b, SHAPE_UNSUPPORTED, stored, member, wanted,
                          ", and no element type has that format");
  if (member->raw && !has_raw_format(stored, member->raw)) {
    message detail = {0};
    shape_message_add(&detail, " raw(%s)", QUOTED(member->raw));
    return fail_on_tensor(b, SHAPE_MISMATCH, stored, member, wanted, detail.text);
  }
  format_shape offered = shape_binder_offered_shape(tensor, stored);
  bool has_wanted_dtype = tensor->takes_any_dtype || *dtype == tensor->dtype;
  if (!has_wanted_dtype || !shape_stored_agree(offered.extent, (int)offered.rank, wanted->extent,
                                               wanted->rank, is_ggml(stored)))
    return fail_on_tensor(b, SHAPE_MISMATCH, stored, member, wanted, "");

  int64_t own_count = 0, wanted_count = 0;
  shape_count(own.extent, own.rank, &own_count);
  shape_count(wanted->extent, wanted->rank, &wanted_count);
  if (own_count != wanted_count) return fail_on_tensor(b, SHAPE_MISMATCH, stored, member, &own, "");
  if (own_count && !is_row_major(&own))
    return fail_on_tensor(b, SHAPE_MISMATCH, stored, member, &own,
                          " in another layout, and binding never reorders");
  return SHAPE_OK;
}
