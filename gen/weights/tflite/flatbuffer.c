// A table begins with a signed offset back to its vtable, which has its own size, the table's size,
// and then each field's offset in the table. Tables, vectors and strings are reached by unsigned
// offsets from where the offset lies, and a vector begins with its count. All is little-endian.
#include "weights/tflite/flatbuffer.h"

static uint64_t integer_at(weight_file *file, uint64_t position, size_t size) {
  span bytes;
  if (file->error || !format_span(file, position, size, "a field", &bytes)) return 0;
  return format_integer(bytes.bytes, size, false);
}

static int32_t to_int32(uint64_t bits) {
  return (int32_t)((int64_t)bits - (bits >> 31 ? INT64_C(1) << 32 : 0));
}

static flat_table follow_to_table(weight_file *file, uint64_t from) {
  uint64_t position = from + integer_at(file, from, 4);
  uint64_t vtable = position - (uint64_t)(int64_t)to_int32(integer_at(file, position, 4));
  uint64_t vtable_size = integer_at(file, vtable, 2);
  if (vtable_size < 4 || !position)
    format_fail(file, "the file is damaged: byte %zu does not lead to a table", (size_t)from);
  span slots, whole;
  if (file->error || !format_span(file, vtable + 4, vtable_size - 4, "a table", &slots) ||
      !format_span(file, position, integer_at(file, vtable + 2, 2), "a table", &whole))
    return (flat_table){.file = file};
  return (flat_table){file, (size_t)position, slots};
}

// 0 if the field is absent.
static uint64_t find_field(flat_table table, size_t field) {
  if (2 * field + 2 > table.slots.size) return 0;
  uint64_t offset = format_integer(table.slots.bytes + 2 * field, 2, false);
  return offset ? table.position + offset : 0;
}

flat_table flat_root(weight_file *file) {
  return follow_to_table(file, 0);
}

uint64_t flat_integer(flat_table table, size_t field, size_t size) {
  uint64_t position = find_field(table, field);
  return position ? integer_at(table.file, position, size) : 0;
}

bool flat_has(flat_table table, size_t field) {
  return find_field(table, field) != 0;
}

int32_t flat_int32(flat_table table, size_t field) {
  return to_int32(flat_integer(table, field, 4));
}

flat_table flat_child(flat_table table, size_t field) {
  uint64_t position = find_field(table, field);
  return position ? follow_to_table(table.file, position) : (flat_table){.file = table.file};
}

flat_vector flat_list(flat_table table, size_t field, size_t element_size) {
  weight_file *file = table.file;
  flat_vector vector = {.file = file, .bytes = {file->bytes, 0}};
  uint64_t from = find_field(table, field);
  if (!from) return vector;
  uint64_t position = from + integer_at(file, from, 4), count = integer_at(file, position, 4);
  if (format_span(file, position + 4, count * element_size, "a vector", &vector.bytes))
    vector.count = (size_t)count;
  return vector;
}

flat_table flat_table_at(flat_vector vector, size_t index) {
  return follow_to_table(vector.file,
                         (uint64_t)(vector.bytes.bytes - vector.file->bytes) + 4 * index);
}

int32_t flat_int32_at(flat_vector vector, size_t index) {
  return to_int32(format_integer(vector.bytes.bytes + 4 * index, 4, false));
}
