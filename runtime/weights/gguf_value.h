// Reads GGUF's numbers, strings and typed values, for the reader and for shape_metadata_next.
#ifndef SHAPE_WEIGHTS_GGUF_VALUE_H
#define SHAPE_WEIGHTS_GGUF_VALUE_H

#include "stored.h"

#include <shape/weights.h>

enum { GGUF_UINT32 = 4 };

typedef enum { GGUF_SOUND, GGUF_CUT, GGUF_UNKNOWN_TYPE, GGUF_TOO_DEEP } gguf_fault;

// After a fault it stays where it was and every read gives 0 or nothing, so only loops need a test.
typedef struct gguf_cursor {
  const unsigned char *next, *end;
  bool is_big_endian;
  gguf_fault fault;
  uint64_t culprit; // the bytes that were wanted, or the type that is unknown
} gguf_cursor;

SHAPE_BEGIN_PRIVATE

// Faults unless there is room for `count` entries of at least `size` bytes.
void shape_gguf_expect(gguf_cursor *cursor, uint64_t count, uint64_t size);

span shape_gguf_bytes(gguf_cursor *cursor, uint64_t size);
uint64_t shape_gguf_integer(gguf_cursor *cursor, size_t size);
span shape_gguf_string(gguf_cursor *cursor);

// Moves past a whole value, so an array's elements are checked too.
shape_metadata shape_gguf_value(gguf_cursor *cursor, uint64_t type);

SHAPE_END_PRIVATE

#endif
