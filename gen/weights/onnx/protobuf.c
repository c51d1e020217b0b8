#include "weights/onnx/protobuf.h"

#include <pb_decode.h>

static bool fail_at(weight_file *file, span rest, const char *cause) {
  return format_fail(file, "the file is cut short, damaged or not ONNX: at byte %td, %s",
                     rest.bytes - file->bytes, cause);
}

static void keep_last(span *rest, size_t size) {
  *rest = (span){rest->bytes + (rest->size - size), size};
}

bool protobuf_next_varint(weight_file *file, span *rest, uint64_t *value) {
  if (!rest->size || file->error) return false;
  pb_istream_t stream = pb_istream_from_buffer(rest->bytes, rest->size);
  if (!pb_decode_varint(&stream, value)) return fail_at(file, *rest, "a number does not end");
  keep_last(rest, stream.bytes_left);
  return true;
}

// 0 for a wire type whose values differ in size.
static uint64_t fixed_size(uint64_t wire) {
  if (wire == PB_WT_64BIT) return 8;
  return wire == PB_WT_32BIT ? 4 : 0;
}

// Lengths are read as 64 bits, since nanopb's own substreams stop at 32.
bool protobuf_next(weight_file *file, span *rest, protobuf_field *field) {
  *field = (protobuf_field){0};
  span start = *rest;
  if (!protobuf_next_varint(file, rest, &field->tag)) return false;
  uint64_t wire = field->tag & 7, size = fixed_size(wire);
  if (PROTOBUF_NUMBER(field->tag) == 0 || (!size && wire != PB_WT_VARINT && wire != PB_WT_STRING))
    return fail_at(file, start, "there is no protobuf field");

  span value = *rest;
  if (!size && !protobuf_next_varint(file, rest, wire == PB_WT_VARINT ? &field->integer : &size))
    return fail_at(file, start, "a field has no value");
  if (size > rest->size) return fail_at(file, start, "a field runs past the end");
  field->bytes = wire == PB_WT_VARINT ? (span){value.bytes, value.size - rest->size}
                                      : (span){rest->bytes, (size_t)size};
  keep_last(rest, rest->size - (size_t)size);
  return true;
}

protobuf_field protobuf_find(weight_file *file, span message, uint64_t tag) {
  protobuf_field found = {0};
  for (protobuf_field field; protobuf_next(file, &message, &field);)
    if (field.tag == tag) found = field;
  return found;
}

span protobuf_bytes(weight_file *file, span message, uint64_t number) {
  return protobuf_find(file, message, PROTOBUF_BYTES(number)).bytes;
}

const char *protobuf_string(weight_file *file, span bytes) {
  return bytes.size ? pool_copy(&file->memory, (const char *)bytes.bytes, bytes.size) : "";
}
