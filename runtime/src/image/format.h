// Version 1 of the image format, which docs/images.md describes. Every number in the header is
// little-endian, whatever the byte order of the model.
#ifndef SHAPE_IMAGE_FORMAT_H
#define SHAPE_IMAGE_FORMAT_H

#include <shape/detail/image.h>

// Where each field begins.
enum {
  SHAPE_FIELD_VERSION = 8,
  SHAPE_FIELD_BYTE_ORDER = 12,
  SHAPE_FIELD_FINGERPRINT = 16,
  SHAPE_FIELD_START = 24,
  SHAPE_FIELD_BYTES = 32,
  SHAPE_FIELD_CHECKSUM = 40
};

SHAPE_INLINE uint32_t shape_little_32(const unsigned char *bytes) {
  return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

SHAPE_INLINE uint64_t shape_little_64(const unsigned char *bytes) {
  return shape_little_32(bytes) | (uint64_t)shape_little_32(bytes + 4) << 32;
}

SHAPE_BEGIN_PRIVATE

// SHAPE_OK if `bytes` hold a whole image for this machine, of `type` unless that is NULL.
shape_status shape_image_check(const unsigned char *image, size_t bytes,
                               const shape_image_type *type);

SHAPE_END_PRIVATE

#endif
