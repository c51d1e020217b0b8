// An image's checksum is XXH64 with seed 0, as Yann Collet's xxHash specification defines it: four
// lanes each take 8 bytes of every 32, which runs at the speed of memory and needs no table.
#include "format.h"

#define PRIME_1 UINT64_C(0x9e3779b185ebca87)
#define PRIME_2 UINT64_C(0xc2b2ae3d27d4eb4f)
#define PRIME_3 UINT64_C(0x165667b19e3779f9)
#define PRIME_4 UINT64_C(0x85ebca77c2b2ae63)
#define PRIME_5 UINT64_C(0x27d4eb2f165667c5)

enum { STRIPE = 32 };

SHAPE_INLINE uint64_t rotate(uint64_t value, int bits) {
  return value << bits | value >> (64 - bits);
}

SHAPE_INLINE uint64_t stir(uint64_t lane, uint64_t input) {
  return rotate(lane + input * PRIME_2, 31) * PRIME_1;
}

static void add_stripes(uint64_t *lane, const unsigned char *bytes, size_t count) {
  uint64_t a = lane[0], b = lane[1], c = lane[2], d = lane[3];
  for (; count > 0; count--, bytes += STRIPE) {
    a = stir(a, shape_little_64(bytes));
    b = stir(b, shape_little_64(bytes + 8));
    c = stir(c, shape_little_64(bytes + 16));
    d = stir(d, shape_little_64(bytes + 24));
  }
  lane[0] = a, lane[1] = b, lane[2] = c, lane[3] = d;
}

void shape_checksum_start(shape_checksum *sum) {
  *sum = (shape_checksum){.lane = {PRIME_1 + PRIME_2, PRIME_2, 0, 0 - PRIME_1}};
}

void shape_checksum_add(shape_checksum *sum, const void *bytes, size_t size) {
  const unsigned char *next = bytes;
  while (size > 0) {
    size_t held = (size_t)(sum->total % STRIPE), taken = size - size % STRIPE;
    if (held == 0 && taken > 0) {
      add_stripes(sum->lane, next, taken / STRIPE);
    } else {
      taken = size < STRIPE - held ? size : STRIPE - held;
      SHAPE_MEMCPY(sum->rest + held, next, taken);
      if (held + taken == STRIPE) add_stripes(sum->lane, sum->rest, 1);
    }
    sum->total += taken;
    next += taken;
    size -= taken;
  }
}

static uint64_t merge_lanes(const uint64_t *lane) {
  uint64_t hash =
      rotate(lane[0], 1) + rotate(lane[1], 7) + rotate(lane[2], 12) + rotate(lane[3], 18);
  for (int i = 0; i < 4; i++) hash = (hash ^ stir(0, lane[i])) * PRIME_1 + PRIME_4;
  return hash;
}

uint64_t shape_checksum_value(const shape_checksum *sum) {
  uint64_t hash = (sum->total < STRIPE ? PRIME_5 : merge_lanes(sum->lane)) + sum->total;
  const unsigned char *next = sum->rest, *end = next + sum->total % STRIPE;
  for (; end - next >= 8; next += 8)
    hash = rotate(hash ^ stir(0, shape_little_64(next)), 27) * PRIME_1 + PRIME_4;
  for (; end - next >= 4; next += 4)
    hash = rotate(hash ^ shape_little_32(next) * PRIME_1, 23) * PRIME_2 + PRIME_3;
  for (; next < end; next++) hash = rotate(hash ^ *next * PRIME_5, 11) * PRIME_1;
  hash = (hash ^ hash >> 33) * PRIME_2;
  hash = (hash ^ hash >> 29) * PRIME_3;
  return hash ^ hash >> 32;
}

shape_status shape_image_verify(const void *image, size_t bytes) {
  const unsigned char *first = image, zeros[8] = {0};
  shape_status status = shape_image_check(first, bytes, NULL);
  if (status) return status;
  size_t after = SHAPE_FIELD_CHECKSUM + sizeof zeros;
  size_t end = (size_t)(shape_little_64(first + SHAPE_FIELD_START) +
                        shape_little_64(first + SHAPE_FIELD_BYTES));
  shape_checksum sum;
  shape_checksum_start(&sum);
  shape_checksum_add(&sum, first, SHAPE_FIELD_CHECKSUM);
  shape_checksum_add(&sum, zeros, sizeof zeros);
  shape_checksum_add(&sum, first + after, end - after);
  return shape_checksum_value(&sum) == shape_little_64(first + SHAPE_FIELD_CHECKSUM)
             ? SHAPE_OK
             : SHAPE_IMAGE_CHECKSUM;
}
