// Walks a protobuf message in the mapped file, a field at a time, copying nothing.
#ifndef SHAPEC_WEIGHTS_ONNX_PROTOBUF_H
#define SHAPEC_WEIGHTS_ONNX_PROTOBUF_H

#include "weights/format.h"

// Tags: a field's number and its wire type. As in protobuf, a field of another wire type than its
// declaration's is an unknown one.
#define PROTOBUF_VARINT(number) ((number) << 3 | 0)
#define PROTOBUF_FIXED64(number) ((number) << 3 | 1)
#define PROTOBUF_BYTES(number) ((number) << 3 | 2)
#define PROTOBUF_FIXED32(number) ((number) << 3 | 5)
#define PROTOBUF_NUMBER(tag) ((tag) >> 3)

typedef struct protobuf_field {
  uint64_t tag;
  uint64_t integer; // of a varint
  span bytes;       // the value as stored, so that one number looks like a packed run of one
} protobuf_field;

// These take from the front of `rest`. They are false at its end, and once the file has an error.
bool protobuf_next(weight_file *file, span *rest, protobuf_field *field);
bool protobuf_next_varint(weight_file *file, span *rest, uint64_t *value);

// The last field with that tag. If there is none, it is zero and its `bytes.bytes` is NULL.
protobuf_field protobuf_find(weight_file *file, span message, uint64_t tag);
// The bytes of the last string or message with that number.
span protobuf_bytes(weight_file *file, span message, uint64_t number);

// A copy that ends in NUL. Unlike format_name it refuses nothing, so it is for text that is only
// compared or quoted.
const char *protobuf_string(weight_file *file, span bytes);

#endif
