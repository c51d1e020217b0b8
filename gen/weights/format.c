// What all readers share: failures, bounds, names, and the turning of a format's types and shapes
// into those of the language.
#include "weights/format.h"

#include "runtime/weights/names.h"
#include "support/unicode.h"

#include <shape/detail/algebra.h>

static const char *formatted(weight_file *file, const char *format, va_list arguments)
    PRINTF_LIKE(2, 0);
static const char *formatted(weight_file *file, const char *format, va_list arguments) {
  text out = {0};
  text_vformat(&out, format, arguments);
  return text_finish(&out, &file->memory);
}

bool format_fail(weight_file *file, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  if (!file->error) file->error = formatted(file, format, arguments);
  va_end(arguments);
  return false;
}

bool format_fail_tensor(weight_file *file, const char *key, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *cause = formatted(file, format, arguments);
  va_end(arguments);
  return format_fail(file, "tensor %s %s", weight_quote(&file->memory, key), cause);
}

void format_omit(weight_file *file, const char *role, const char *name, const char *problem) {
  pool *memory = &file->memory;
  LIST_PUSH(memory, file->omissions,
            pool_format(memory, "the %s %s, which %s", role, weight_quote(memory, name), problem));
}

void format_note_extra(weight_file *file, const char *what, size_t count) {
  pool *memory = &file->memory;
  if (count) LIST_PUSH(memory, file->extras, pool_format(memory, "%s (%zu)", what, count));
}

static bool is_in_file(const weight_file *file, uint64_t offset, uint64_t size) {
  return span_holds((span){file->bytes, file->size}, offset, size);
}

bool format_span(weight_file *file, uint64_t offset, uint64_t size, const char *what, span *out) {
  *out = (span){file->bytes, 0};
  if (!is_in_file(file, offset, size))
    return format_fail(file, CUT_SHORT_FORMAT, file->size, what, size, offset);
  *out = (span){file->bytes + offset, (size_t)size};
  return true;
}

const char *format_name(weight_file *file, span bytes) {
  message problem;
  if (!file->error && !shape_name_check(bytes, &file->name_bytes, &problem))
    format_fail(file, "%s", problem.text);
  return file->error ? NULL : pool_copy(&file->memory, (const char *)bytes.bytes, bytes.size);
}

const char *weight_quote(pool *memory, const char *name) {
  text out = {0};
  text_add(&out, "\"");
  for (const char *end = name + strlen(name); name < end;) {
    int32_t character = unicode_next(&name, end);
    if (character == UNICODE_INVALID) character = UNICODE_REPLACEMENT;
    if (character == '"' || character == '\\') text_add(&out, "\\");
    if (unicode_is_printable(character))
      unicode_add(&out, character);
    else
      text_format(&out, "\\u%04x", (unsigned)character);
  }
  text_add(&out, "\"");
  return text_finish(&out, memory);
}

static bool has_unknown_extent(const int64_t *extents, int rank) {
  for (int axis = 0; axis < rank; axis++)
    if (extents[axis] < 0) return true;
  return false;
}

int64_t form_bytes(const tensor_form *form) {
  int64_t count = 1;
  for (int axis = 0; axis < form->rank; axis++)
    count = shape_checked_multiply(count, form->extent[axis]);
  return count < 0 ? -1 : shape_span_bytes(count, form->dtype, 1);
}

static tensor_form form_of(shape_dtype dtype, const format_shape *shape) {
  tensor_form form = {.dtype = dtype, .rank = (int)shape->rank};
  for (int axis = 0; axis < form.rank; axis++)
    form.extent[axis] = shape->extent[axis] < 0 ? EXTENT_UNKNOWN : shape->extent[axis];
  return form;
}

static const char *describe_raw(weight_file *file, const char *name, const format_shape *shape) {
  text out = {0};
  text_format(&out, "%s[", name);
  for (size_t axis = 0; axis < shape->rank; axis++) {
    if (axis) text_add(&out, ", ");
    if (shape->extent[axis] < 0)
      text_add(&out, "?");
    else
      text_add_number(&out, shape->extent[axis]);
  }
  text_add(&out, "]");
  return text_finish(&out, &file->memory);
}

const char *format_form(weight_file *file, tensor_form *form, const element_type *type,
                        const format_shape *shape) {
  format_shape stored;
  const char *problem = shape_stored_shape(&stored, type, shape);
  if (problem) return problem;
  *form = form_of(type->dtype, &stored);
  if (element_type_has_byte_axis(type)) form->axis[form->rank - 1] = "byte";
  if (type->raw) form->raw = describe_raw(file, type->raw, shape);
  form->raw_format = type->raw;
  if (type->is_packed) {
    tensor_form *typed = POOL_NEW(&file->memory, tensor_form);
    *typed = form_of(type->packed, shape);
    form->typed = typed;
  }
  return NULL;
}

bool format_count_tensor(weight_file *file) {
  return ++file->tensor_count <= FORMAT_MAX_TENSORS ||
         format_fail(file, "its tensors pass the limit of %d", FORMAT_MAX_TENSORS);
}

weight *format_make_weight(weight_file *file, const char *key, const element_type *type,
                           const format_shape *shape) {
  weight *item = POOL_NEW(&file->memory, weight);
  const char *problem = format_form(file, &item->form, type, shape);
  if (!problem && has_unknown_extent(shape->extent, (int)shape->rank))
    problem = "has a negative extent";
  if (problem) {
    format_fail_tensor(file, key, "%s", problem);
    return NULL;
  }
  item->key = key;
  item->bytes = form_bytes(&item->form);
  item->source = POOL_NEW(&file->memory, weight_source);
  item->source->word_bytes = shape_dtype_bytes(type->dtype);
  return item;
}

weight *format_add_weight(weight_file *file, const char *key, const element_type *type,
                          const format_shape *shape) {
  if (!key || !format_count_tensor(file)) return NULL;
  weight *item = format_make_weight(file, key, type, shape);
  if (!item) return NULL;
  if (map_add(&file->by_key, &file->memory, key, item)) {
    format_fail_tensor(file, key, "is declared twice");
    return NULL;
  }
  LIST_PUSH(&file->memory, file->weights, item);
  return item;
}

bool format_check_size(weight_file *file, const weight *item, uint64_t size) {
  return size == (uint64_t)item->bytes ||
         format_fail_tensor(file, item->key, WRONG_SIZE_FORMAT, size, (uint64_t)item->bytes);
}

bool format_store(weight_file *file, weight *item, span stored) {
  item->source->stored = stored;
  return format_check_size(file, item, stored.size);
}

bool format_store_at(weight_file *file, weight *item, uint64_t offset, uint64_t size) {
  const char *what = "";
  if (!is_in_file(file, offset, size))
    what = pool_format(&file->memory, "tensor %s", weight_quote(&file->memory, item->key));
  return format_check_size(file, item, size) &&
         format_span(file, offset, size, what, &item->source->stored);
}

bool format_count_operands(weight_file *file, size_t count) {
  file->operand_count += count;
  return file->operand_count <= FORMAT_MAX_OPERANDS ||
         format_fail(file, "its operators and operands pass the limit of %d", FORMAT_MAX_OPERANDS);
}
