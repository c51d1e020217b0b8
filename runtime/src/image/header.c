// Makes and checks an image's header. The version is judged before any field that follows it, since
// another version may give those another meaning.
#include "format.h"

#include <shape/detail/generated.h>

enum { VERSION = 1, LITTLE_ENDIAN_MODEL = 1, BIG_ENDIAN_MODEL = 2 };

// The high bit and the line ending do not survive a transfer as text.
static const unsigned char magic[] = {0x89, 'S', 'H', 'A', 'P', 'E', '\r', '\n'};

static uint32_t byte_order(void) {
  return shape_is_big_endian() ? BIG_ENDIAN_MODEL : LITTLE_ENDIAN_MODEL;
}

static void put_little(unsigned char *field, int bytes, uint64_t value) {
  for (int i = 0; i < bytes; i++, value >>= 8) field[i] = (unsigned char)value;
}

uint32_t shape_image_start(const shape_image_type *type) {
  return type->align > SHAPE_IMAGE_HEADER_BYTES ? type->align : SHAPE_IMAGE_HEADER_BYTES;
}

void shape_image_header(unsigned char header[SHAPE_IMAGE_HEADER_BYTES],
                        const shape_image_type *type, uint64_t checksum) {
  SHAPE_MEMSET(header, 0, SHAPE_IMAGE_HEADER_BYTES);
  SHAPE_MEMCPY(header, magic, sizeof magic);
  put_little(header + SHAPE_FIELD_VERSION, 4, VERSION);
  put_little(header + SHAPE_FIELD_BYTE_ORDER, 4, byte_order());
  put_little(header + SHAPE_FIELD_FINGERPRINT, 8, type->fingerprint);
  put_little(header + SHAPE_FIELD_START, 8, shape_image_start(type));
  put_little(header + SHAPE_FIELD_BYTES, 8, type->bytes);
  put_little(header + SHAPE_FIELD_CHECKSUM, 8, checksum);
}

shape_status shape_image_check(const unsigned char *image, size_t bytes,
                               const shape_image_type *type) {
  if (!image && bytes) return SHAPE_BAD_ARGUMENT;
  for (size_t i = 0; i < sizeof magic && i < bytes; i++)
    if (image[i] != magic[i]) return SHAPE_NOT_AN_IMAGE;
  if (bytes < SHAPE_FIELD_BYTE_ORDER) return SHAPE_IMAGE_CUT;
  if (shape_little_32(image + SHAPE_FIELD_VERSION) != VERSION) return SHAPE_IMAGE_VERSION;
  if (bytes < SHAPE_IMAGE_HEADER_BYTES) return SHAPE_IMAGE_CUT;
  if (shape_little_32(image + SHAPE_FIELD_BYTE_ORDER) != byte_order())
    return SHAPE_IMAGE_BYTE_ORDER;

  uint64_t start = shape_little_64(image + SHAPE_FIELD_START);
  uint64_t size = shape_little_64(image + SHAPE_FIELD_BYTES);
  if (start < SHAPE_IMAGE_HEADER_BYTES || start & (start - 1)) return SHAPE_NOT_AN_IMAGE;
  if (type && (shape_little_64(image + SHAPE_FIELD_FINGERPRINT) != type->fingerprint ||
               size != type->bytes || start < type->align))
    return SHAPE_IMAGE_LAYOUT;
  return start > bytes || size > bytes - start ? SHAPE_IMAGE_CUT : SHAPE_OK;
}

shape_status shape_image_open(const void **model, const shape_image_type *type, const void *image,
                              size_t bytes) {
  shape_status status = shape_image_check(image, bytes, type);
  if (status) return status;
  const unsigned char *first = image;
  first += (size_t)shape_little_64(first + SHAPE_FIELD_START);
  if (!shape_buffer_fits(first, 0, 0, type->align)) return SHAPE_MISALIGNED;
  *model = first;
  return SHAPE_OK;
}
