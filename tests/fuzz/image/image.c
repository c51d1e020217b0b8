// Any bytes as an image. A model that opens must lie aligned and wholly inside them, and an image
// that verifies must stop doing so when any one bit changes.
#include <shape/detail/image.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool holds) {
  if (!holds) abort();
}

static uint64_t field(const uint8_t *data, size_t size, size_t at) {
  uint64_t value = 0;
  for (size_t i = 0; i < 8 && at + i < size; i++) value |= (uint64_t)data[at + i] << 8 * i;
  return value;
}

// The type is the one that the header claims, so that the checks behind the fingerprint are
// reached. Gives the image's length, or 0 if it does not open.
static size_t open_as_claimed(const uint8_t *data, size_t size, uint32_t align) {
  const shape_image_type type = {field(data, size, 16), field(data, size, 32), align};
  const void *model = NULL;
  shape_status status = shape_image_open(&model, &type, data, size);
  require((status == SHAPE_OK) == (model != NULL));
  if (status) return 0;
  size_t start = (size_t)((const uint8_t *)model - data);
  require((uintptr_t)model % align == 0 && start >= SHAPE_IMAGE_HEADER_BYTES && start <= size &&
          type.bytes <= size - start);
  const shape_image_type other = {type.fingerprint + 1, type.bytes, align};
  require(shape_image_open(&model, &other, data, size) == SHAPE_IMAGE_LAYOUT);
  return start + (size_t)type.bytes;
}

// A fuzzer cannot guess a checksum, so the copy is given the right one.
static void check_checksum(const uint8_t *data, size_t length) {
  uint8_t *copy = malloc(length);
  require(copy != NULL);
  memcpy(copy, data, length);
  memset(copy + 40, 0, 8);
  shape_checksum sum;
  shape_checksum_start(&sum);
  shape_checksum_add(&sum, copy, length);
  uint64_t value = shape_checksum_value(&sum);
  for (int i = 0; i < 8; i++) copy[40 + i] = (uint8_t)(value >> 8 * i);
  require(shape_image_verify(copy, length) == SHAPE_OK);
  require(shape_image_verify(copy, length - 1) == SHAPE_IMAGE_CUT);
  copy[value / 8 % length] ^= (uint8_t)(1u << value % 8);
  require(shape_image_verify(copy, length) != SHAPE_OK);
  free(copy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  shape_status status = shape_image_verify(data, size);
  size_t length = open_as_claimed(data, size, 1);
  require((length > 0) == (status == SHAPE_OK || status == SHAPE_IMAGE_CHECKSUM));
  for (uint32_t align = 2; align <= 1u << 28; align *= 8) open_as_claimed(data, size, align);
  if (length) check_checksum(data, length);
  return 0;
}
