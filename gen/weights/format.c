// What all readers share: failures, bounds, names, and the turning of a format's types and shapes
// into those of the language.
#include "weights/format.h"

#include "support/unicode.h"

#include <shape/detail/algebra.h>

#include <inttypes.h>
#include <string.h>

static const char *phrase(weight_file *file, const char *format, va_list arguments)
    PRINTF_LIKE(2, 0);
static const char *phrase(weight_file *file, const char *format, va_list arguments) {
  text out = {0};
  text_vformat(&out, format, arguments);
  return text_finish(&out, &file->memory);
}

bool format_fail(weight_file *file, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  if (!file->error) file->error = phrase(file, format, arguments);
  va_end(arguments);
  return false;
}

bool format_fail_tensor(weight_file *file, const char *key, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *cause = phrase(file, format, arguments);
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
  return offset <= file->size && size <= file->size - offset;
}

bool format_span(weight_file *file, uint64_t offset, uint64_t size, const char *what, span *out) {
  *out = (span){file->bytes, 0};
  if (!is_in_file(file, offset, size))
    return format_fail(file,
                       "the file is cut short or damaged: it has %zu bytes, but %s needs %" PRIu64
                       " at byte %" PRIu64,
                       file->size, what, size, offset);
  *out = (span){file->bytes + offset, (size_t)size};
  return true;
}

uint64_t format_integer(const unsigned char *bytes, size_t size, bool is_big_endian) {
  uint64_t value = 0;
  for (size_t i = 0; i < size; i++) value = value << 8 | bytes[is_big_endian ? i : size - 1 - i];
  return value;
}

bool span_starts_with(span bytes, const char *string) {
  size_t length = strlen(string);
  return bytes.size >= length && (!length || memcmp(bytes.bytes, string, length) == 0);
}

bool span_equals(span bytes, const char *string) {
  return bytes.size == strlen(string) && span_starts_with(bytes, string);
}

const char *format_name(weight_file *file, span bytes) {
  file->name_bytes += bytes.size;
  if (bytes.size > FORMAT_MAX_NAME_BYTES)
    format_fail(file, "a name has %zu bytes; the limit is %d", bytes.size, FORMAT_MAX_NAME_BYTES);
  if (file->name_bytes > FORMAT_MAX_TOTAL_NAME_BYTES)
    format_fail(file, "its names pass the limit of %d MiB", FORMAT_MAX_TOTAL_NAME_BYTES >> 20);
  if (file->error) return NULL;

  const char *name = pool_copy(&file->memory, (const char *)bytes.bytes, bytes.size);
  for (const char *at = name, *end = name + bytes.size; at < end;) {
    int32_t character = unicode_next(&at, end);
    if (character > 0) continue;
    format_fail(file, "the name %s %s", weight_quote(&file->memory, name),
                character ? "is not UTF-8" : "goes on after a NUL");
    return NULL;
  }
  return name;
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

void format_add_extent(format_shape *shape, int64_t extent) {
  if (shape->rank < SHAPE_MAX_RANK) shape->extent[shape->rank] = extent;
  shape->rank++;
}

static bool has_unknown_extent(const int64_t *extents, int rank) {
  for (int axis = 0; axis < rank; axis++)
    if (extents[axis] < 0) return true;
  return false;
}

// As strides are computed: unknown and empty axes count as 1.
static bool is_too_large(const tensor_form *form) {
  int64_t count = 1;
  for (int axis = 0; axis < form->rank; axis++)
    if (form->extent[axis] > 0) count = shape_checked_multiply(count, form->extent[axis]);
  return count < 0 || shape_span_bytes(count, form->dtype, 1) < 0;
}

int64_t form_bytes(const tensor_form *form) {
  int64_t bytes = shape_dtype_bytes(form->dtype);
  for (int axis = 0; axis < form->rank; axis++)
    bytes = shape_checked_multiply(bytes, form->extent[axis]);
  return bytes;
}

static const char *describe_raw(weight_file *file, const char *name, const tensor_form *form) {
  text out = {0};
  text_format(&out, "%s[", name);
  for (int axis = 0; axis < form->rank; axis++) {
    if (axis) text_add(&out, ", ");
    if (form->extent[axis] < 0)
      text_add(&out, "?");
    else
      text_add_number(&out, form->extent[axis]);
  }
  text_add(&out, "]");
  return text_finish(&out, &file->memory);
}

// Turns the elements of a raw type into their bytes. False if they overflow.
static bool measure_in_bytes(tensor_form *form, const element_type *type) {
  int64_t count = 1;
  if (type->count > 1) {
    bool has_rows = form->rank > 0 && form->extent[form->rank - 1] % type->count == 0;
    count = has_rows ? form->extent[form->rank - 1] : form_bytes(form);
    form->rank = has_rows ? form->rank - 1 : 0;
  }
  int64_t bytes = shape_checked_multiply((count + type->count - 1) / type->count, type->bytes);
  form->extent[form->rank] = count < 0 ? EXTENT_UNKNOWN : bytes;
  form->axis[form->rank++] = "byte";
  return bytes >= 0;
}

const char *format_form(weight_file *file, tensor_form *form, const element_type *type,
                        const format_shape *shape) {
  static const char too_large[] = "has 2^61 bytes or more";
  bool adds_axis = type->raw && type->count == 1 && type->bytes != 1;
  if (shape->rank + adds_axis > SHAPE_MAX_RANK) return "has more than 12 axes";
  *form = (tensor_form){.dtype = type->dtype, .rank = (int)shape->rank};
  for (int axis = 0; axis < form->rank; axis++)
    form->extent[axis] = shape->extent[axis] < 0 ? EXTENT_UNKNOWN : shape->extent[axis];
  if (is_too_large(form)) return too_large;
  if (type->raw) form->raw = describe_raw(file, type->raw, form);
  if ((adds_axis || type->count > 1) && !measure_in_bytes(form, type)) return too_large;
  return is_too_large(form) ? too_large : NULL;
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
         format_fail_tensor(file, item->key,
                            "has %" PRIu64 " bytes of data, but its type and shape take %" PRId64,
                            size, item->bytes);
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
