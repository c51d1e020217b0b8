// The bytes are written as strings, which compile several times faster than lists of numbers and in
// a fraction of the memory. A row that depends on the byte order is written for both. The source
// includes nothing, so it compiles wherever the header lies.
#include "header/packed.h"

#include <string.h>

// A set of element types, as in a type's leaf_dtypes: those that have no byte order.
#define BIT_IF_ONE_BYTE(dtype, name, kind, bytes, ...) | ((bytes) == 1 ? 1U << (dtype) : 0U)
#define ONE_BYTE_DTYPES (0U SHAPE_DTYPES(BIT_IF_ONE_BYTE))

#include "packed.inc"

// A question mark could begin a trigraph. The last three are not in C11's basic character set.
static bool stands_for_itself(unsigned char byte) {
  return byte >= ' ' && byte <= '~' && !strchr("\"\\?$@`", byte);
}

static void write_string(emitter *e, const unsigned char *bytes, size_t size, const char *after) {
  char string[4 * PACKED_ROW_BYTES + 2], *end = string;
  *end++ = '"';
  for (size_t i = 0; i < size; i++) {
    if (stands_for_itself(bytes[i])) {
      *end++ = (char)bytes[i];
      continue;
    }
    // A digit that follows would join a short escape.
    bool is_long = i + 1 < size && bytes[i + 1] >= '0' && bytes[i + 1] <= '9';
    *end++ = '\\';
    if (is_long || bytes[i] >= 64) *end++ = (char)('0' + (bytes[i] >> 6));
    if (is_long || bytes[i] >= 8) *end++ = (char)('0' + (bytes[i] >> 3 & 7));
    *end++ = (char)('0' + (bytes[i] & 7));
  }
  *end++ = '"';
  text_add_bytes(e->out, string, (size_t)(end - string));
  PUT(after);
}

static void write_row(emitter *e, const packed_row *row, const char *after) {
  bool differs = memcmp(row->little, row->big, row->bytes) != 0;
  if (differs) {
    PUT("#if SHAPE_PACKED_BIG_ENDIAN\n");
    write_string(e, row->big, row->bytes, after);
    PUT("#else\n");
  }
  write_string(e, row->little, row->bytes, after);
  if (differs) PUT("#endif\n");
}

void emit_packed_opening(emitter *e, const type *model, const char *section) {
  write_opening(e, model, emit_packed_symbol(e, model), section);
}

void emit_packed_row(emitter *e, const packed_row *whole) {
  write_row(e, whole, " SHAPE_PACKED_ROW\n");
}

void emit_packed_closing(emitter *e, const type *model, const packed_row *rest) {
  if (model->bytes >= PACKED_ROW_BYTES) write_end_of_rows(e);
  write_row(e, rest, "\n");
  write_closing(e, model, pool_format(e->memory, "%s_packed", model->id.c_name));
}
