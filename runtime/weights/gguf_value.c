// A string is a 64-bit length and its bytes. An array is a 32-bit type, a 64-bit count and its
// elements, which may be arrays. Nothing is aligned. An array is never decoded as a whole: its
// shape_metadata remembers where its elements begin, so a vocabulary costs no memory.
#include "gguf_value.h"

typedef enum { UNSIGNED, SIGNED, REAL, TRUTH, STRING, ARRAY } value_class;

// By gguf_metadata_value_type.
static const struct {
  value_class is;
  unsigned char bytes; // 0 if that varies
} types[] = {{UNSIGNED, 1}, {SIGNED, 1}, {UNSIGNED, 2}, {SIGNED, 2}, {UNSIGNED, 4},
             {SIGNED, 4},   {REAL, 4},   {TRUTH, 1},    {STRING, 0}, {ARRAY, 0},
             {UNSIGNED, 8}, {SIGNED, 8}, {REAL, 8}};

static void fault(gguf_cursor *cursor, gguf_fault what, uint64_t culprit) {
  if (cursor->fault) return;
  cursor->fault = what;
  cursor->culprit = culprit;
}

void shape_gguf_expect(gguf_cursor *cursor, uint64_t count, uint64_t size) {
  uint64_t left = (uint64_t)(cursor->end - cursor->next);
  if (count > left / size)
    fault(cursor, GGUF_CUT, count > UINT64_MAX / size ? UINT64_MAX : count * size);
}

span shape_gguf_bytes(gguf_cursor *cursor, uint64_t size) {
  if (size > (uint64_t)(cursor->end - cursor->next)) fault(cursor, GGUF_CUT, size);
  span taken = {cursor->next, cursor->fault ? 0 : (size_t)size};
  cursor->next += taken.size;
  return taken;
}

uint64_t shape_gguf_integer(gguf_cursor *cursor, size_t size) {
  span taken = shape_gguf_bytes(cursor, size);
  return format_integer(taken.bytes, taken.size, cursor->is_big_endian);
}

span shape_gguf_string(gguf_cursor *cursor) {
  return shape_gguf_bytes(cursor, shape_gguf_integer(cursor, 8));
}

static bool is_known(gguf_cursor *cursor, uint64_t type) {
  if (type >= sizeof types / sizeof *types) fault(cursor, GGUF_UNKNOWN_TYPE, type);
  return !cursor->fault;
}

static void skip_elements(gguf_cursor *cursor, uint64_t type, uint64_t count, int depth) {
  if (depth > FORMAT_MAX_NESTING) fault(cursor, GGUF_TOO_DEEP, 0);
  if (!is_known(cursor, type)) return;
  if (types[type].bytes) {
    shape_gguf_expect(cursor, count, types[type].bytes);
    shape_gguf_bytes(cursor, count * types[type].bytes);
  } else if (types[type].is == STRING) {
    for (uint64_t i = 0; i < count && !cursor->fault; i++) shape_gguf_string(cursor);
  } else {
    for (uint64_t i = 0; i < count && !cursor->fault; i++) {
      uint64_t inner_type = shape_gguf_integer(cursor, 4);
      skip_elements(cursor, inner_type, shape_gguf_integer(cursor, 8), depth + 1);
    }
  }
}

static shape_metadata read_array(gguf_cursor *cursor) {
  shape_metadata array = {.kind = SHAPE_METADATA_ARRAY};
  array.detail.is_big_endian = cursor->is_big_endian;
  array.detail.element_type = (uint32_t)shape_gguf_integer(cursor, 4);
  uint64_t count = shape_gguf_integer(cursor, 8);
  array.detail.next = cursor->next;
  skip_elements(cursor, array.detail.element_type, count, 1);
  array.detail.end = cursor->next;
  array.length = cursor->fault ? 0 : (size_t)count;
  return array;
}

static double real_of_bits(uint64_t bits, size_t size) {
  double wide;
  float narrow;
  uint32_t low_bits = (uint32_t)bits;
  memcpy(&wide, &bits, sizeof wide);
  memcpy(&narrow, &low_bits, sizeof narrow);
  return size == sizeof narrow ? narrow : wide;
}

static shape_metadata read_number(gguf_cursor *cursor, value_class is, size_t size) {
  uint64_t bits = shape_gguf_integer(cursor, size);
  if (is == TRUTH) return (shape_metadata){.kind = SHAPE_METADATA_BOOL, .integer = bits != 0};
  if (is == REAL)
    return (shape_metadata){.kind = SHAPE_METADATA_REAL, .real = real_of_bits(bits, size)};

  uint64_t sign = UINT64_C(1) << (8 * size - 1) % 64;
  if (is == SIGNED) bits = (bits ^ sign) - sign;
  shape_metadata number = {.kind = SHAPE_METADATA_INTEGER};
  memcpy(&number.integer, &bits, sizeof bits);
  number.real = is == SIGNED ? (double)number.integer : (double)bits;
  if (is == UNSIGNED && bits > INT64_MAX) number.kind = SHAPE_METADATA_REAL;
  return number;
}

shape_metadata shape_gguf_value(gguf_cursor *cursor, uint64_t type) {
  if (!is_known(cursor, type)) return (shape_metadata){0};
  if (types[type].is == ARRAY) return read_array(cursor);
  if (types[type].is != STRING) return read_number(cursor, types[type].is, types[type].bytes);
  span string = shape_gguf_string(cursor);
  return (shape_metadata){
      .kind = SHAPE_METADATA_STRING, .text = (const char *)string.bytes, .length = string.size};
}

bool shape_metadata_next(shape_metadata *array, shape_metadata *element) {
  if (!array || !element || array->kind != SHAPE_METADATA_ARRAY || !array->length) return false;
  gguf_cursor cursor = {.next = array->detail.next, .end = array->detail.end};
  cursor.is_big_endian = array->detail.is_big_endian;
  shape_metadata first = shape_gguf_value(&cursor, array->detail.element_type);
  if (cursor.fault) return false; // only if the file has changed since it was opened
  array->detail.next = cursor.next;
  array->length--;
  *element = first;
  return true;
}
