// A FlexBuffer is read from its end: the last byte is the width of the root, the one before it the
// root's type, and before that lies the root. A type byte has the type in its upper six bits, and
// in its lower two the width of what the value points to. Offsets point backwards.
//
// A map is a vector of values, with a type byte for each after them. Before the values lie their
// count, the width of a key's offset, and the offset of the keys. All is little-endian.
#include "weights/tflite/flexbuffer.h"

#include <string.h>

enum {
  FLEX_INT = 1,
  FLEX_UINT,
  FLEX_FLOAT,
  FLEX_STRING = 5,
  FLEX_MAP = 9,
  FLEX_VECTOR_INT = 11,
  FLEX_VECTOR_UINT,
  FLEX_VECTOR_FLOAT,
  FLEX_BOOL = 26
};

#define MOST_ENTRIES 256
#define LONGEST_STRING 4096

typedef struct flex_reader {
  weight_file *file;
  span bytes;
  bool has_failed;
} flex_reader;

static uint64_t refuse(flex_reader *reader) {
  reader->has_failed = true;
  return 0;
}

// A position that has wrapped below 0 is past the end too.
static uint64_t unsigned_at(flex_reader *reader, uint64_t position, uint64_t width) {
  bool is_width = width == 1 || width == 2 || width == 4 || width == 8;
  if (!is_width || position > reader->bytes.size || width > reader->bytes.size - position)
    return refuse(reader);
  return format_integer(reader->bytes.bytes + position, (size_t)width, false);
}

static uint64_t follow(flex_reader *reader, uint64_t position, uint64_t width) {
  return position - unsigned_at(reader, position, width);
}

static int64_t integer_at(flex_reader *reader, uint64_t position, uint64_t width, bool is_signed) {
  uint64_t bits = unsigned_at(reader, position, width);
  if (reader->has_failed) return 0;
  uint64_t sign = UINT64_C(1) << (8 * width - 1);
  if (is_signed) return (int64_t)((bits ^ sign) - sign);
  return (int64_t)(bits > INT64_MAX ? refuse(reader) : bits);
}

static double real_at(flex_reader *reader, uint64_t position, uint64_t width) {
  uint64_t bits = unsigned_at(reader, position, width);
  uint32_t word = (uint32_t)bits;
  float narrow;
  double wide;
  memcpy(&narrow, &word, sizeof narrow);
  memcpy(&wide, &bits, sizeof wide);
  if (width < 4) refuse(reader);
  return width == 4 ? narrow : wide;
}

// Keys and strings both end in NUL.
static const char *string_at(flex_reader *reader, uint64_t position) {
  size_t length = 0;
  while (unsigned_at(reader, position + length, 1) && length < LONGEST_STRING) length++;
  if (length == LONGEST_STRING) refuse(reader);
  if (reader->has_failed || !format_count_operands(reader->file, length / 16)) return "";
  return pool_copy(&reader->file->memory, (const char *)reader->bytes.bytes + position, length);
}

// `type` is that of one number.
static void read_numbers(flex_reader *reader, graph_attribute *attribute, uint64_t type,
                         uint64_t position, uint64_t width) {
  pool *memory = &reader->file->memory;
  int64_t *integers = POOL_ARRAY(memory, int64_t, attribute->count);
  double *reals = POOL_ARRAY(memory, double, attribute->count);
  for (size_t i = 0; i < attribute->count; i++) {
    if (type == FLEX_FLOAT)
      reals[i] = real_at(reader, position + i * width, width);
    else
      integers[i] = integer_at(reader, position + i * width, width, type == FLEX_INT);
  }
  attribute->kind = type == FLEX_FLOAT ? ATTRIBUTE_REALS : ATTRIBUTE_INTEGERS;
  attribute->integers = integers;
  attribute->reals = reals;
}

static uint64_t inner_width(uint64_t type_byte) {
  return UINT64_C(1) << (type_byte & 3);
}

static graph_attribute read_value(flex_reader *reader, uint64_t position, uint64_t width,
                                  uint64_t type_byte) {
  graph_attribute attribute = {.count = 1};
  uint64_t type = type_byte >> 2, inner = inner_width(type_byte);
  if (type == FLEX_INT || type == FLEX_UINT || type == FLEX_FLOAT || type == FLEX_BOOL) {
    read_numbers(reader, &attribute, type, position, width);
  } else if (type == FLEX_STRING) {
    const char **string = POOL_NEW(&reader->file->memory, const char *);
    uint64_t start = follow(reader, position, width);
    *string = string_at(reader, start);
    if (strlen(*string) != unsigned_at(reader, start - inner, inner)) refuse(reader);
    attribute.kind = ATTRIBUTE_STRINGS;
    attribute.strings = string;
  } else if (type >= FLEX_VECTOR_INT && type <= FLEX_VECTOR_FLOAT) {
    uint64_t start = follow(reader, position, width);
    uint64_t count = unsigned_at(reader, start - inner, inner);
    if (count > reader->bytes.size || !format_count_operands(reader->file, (size_t)count))
      count = refuse(reader);
    attribute.is_list = true;
    attribute.count = (size_t)count;
    read_numbers(reader, &attribute, type - FLEX_VECTOR_INT + FLEX_INT, start, inner);
  } else {
    refuse(reader);
  }
  return attribute;
}

bool flexbuffer_add_attributes(model_graph *graph, graph_node *node, span bytes) {
  flex_reader reader = {.file = graph->file, .bytes = bytes};
  uint64_t end = bytes.size;
  uint64_t root_width = unsigned_at(&reader, end - 1, 1);
  uint64_t root_type = unsigned_at(&reader, end - 2, 1), width = inner_width(root_type);
  uint64_t values = follow(&reader, end - 2 - root_width, root_width);
  uint64_t count = unsigned_at(&reader, values - width, width);
  uint64_t key_width = unsigned_at(&reader, values - 2 * width, width);
  uint64_t keys = follow(&reader, values - 3 * width, width);
  if (root_type >> 2 != FLEX_MAP || count > MOST_ENTRIES) return false;
  if (!format_count_operands(graph->file, (size_t)count)) return false;

  size_t first = node->attributes.count;
  for (uint64_t i = 0; i < count && !reader.has_failed; i++) {
    uint64_t type_byte = unsigned_at(&reader, values + count * width + i, 1);
    graph_attribute attribute = read_value(&reader, values + i * width, width, type_byte);
    attribute.name = string_at(&reader, follow(&reader, keys + i * key_width, key_width));
    LIST_PUSH(&graph->file->memory, node->attributes, attribute);
  }
  if (reader.has_failed) node->attributes.count = first;
  return !reader.has_failed;
}
