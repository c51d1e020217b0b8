// The values are cast a piece at a time, by the code that casts them for the model, and compared
// with what they were.
#include "pack/loss.h"

#include <shape/detail/algebra.h>
#include <shape/detail/traits.h>

#include <math.h>
#include <string.h>

enum { PIECE = 4096 }; // values; a whole number of any type's blocks

// Room for a piece of any type.
typedef union {
  double real[PIECE];
  float narrow[PIECE];
  uint64_t bits[PIECE];
} piece;

static bool is_real(shape_dtype dtype) {
  return shape_dtype_is_float(dtype) || shape_dtype_is_quantised(dtype);
}

static int value_bits(shape_dtype dtype) {
  return 8 * shape_dtype_bytes(dtype) / shape_dtype_block(dtype);
}

// False only where that is plain from the types.
static bool may_lose(shape_dtype from, shape_dtype to) {
  if (from == to || from == SHAPE_BOOL) return false;
  if (shape_dtype_is_quantised(to)) return true;
  if (is_real(from) && is_real(to)) return to == SHAPE_F16 || value_bits(to) < value_bits(from);
  bool loses_sign = shape_dtype_is_signed(from) && !shape_dtype_is_signed(to) && !is_real(to);
  return is_real(from) || to == SHAPE_BOOL || loses_sign || value_bits(to) <= value_bits(from);
}

static shape_tensor run_of(void *data, shape_dtype dtype, int64_t count) {
  shape_tensor run = {.data = data, .dtype = dtype};
  shape_layout_arrange(&run.layout, &count, 1, NULL, NULL);
  return run;
}

static shape_tensor cast(piece *room, shape_dtype dtype, const shape_tensor *run) {
  shape_tensor result = run_of(room, dtype, run->layout.extent[0]);
  shape_copy(&result, run);
  return result;
}

bool loss_is_only_overflow(shape_dtype from, shape_dtype to) {
  return is_real(from) && shape_dtype_is_float(to) && may_lose(from, to);
}

// A word of 64 bits holds several values, and these masks have a part for each of them.
typedef struct {
  uint64_t exponent, lowest_of_exponent, sign;
} float_masks;

static float_masks masks_of(shape_dtype dtype) {
  const uint64_t each_half = 0x0001000100010001, each_float = 0x0000000100000001;
  switch (dtype) {
  case SHAPE_F16: return (float_masks){0x7c00 * each_half, 0x400 * each_half, each_half << 15};
  case SHAPE_BF16: return (float_masks){0x7f80 * each_half, 0x80 * each_half, each_half << 15};
  default: return (float_masks){0x7f800000 * each_float, 0x800000 * each_float, each_float << 31};
  }
}

// An infinity or a NaN has an exponent of all ones, so adding 1 to that carries into the sign.
static uint64_t carries_of(const char *values, size_t bytes, float_masks masks) {
  uint64_t word = 0;
  memcpy(&word, values, bytes);
  return (word & masks.exponent) + masks.lowest_of_exponent;
}

bool loss_is_all_finite(const void *elements, int64_t count, shape_dtype dtype) {
  enum { WORD = sizeof(uint64_t), STRETCH = 32 * WORD }; // a fixed count lets compilers use vectors
  const float_masks masks = masks_of(dtype);
  const char *next = elements, *end = next + shape_span_bytes(count, dtype, 1);
  uint64_t carries = 0;
  for (; end - next >= STRETCH; next += STRETCH)
    for (int at = 0; at < STRETCH; at += WORD) carries |= carries_of(next + at, WORD, masks);
  for (; end - next >= WORD; next += WORD) carries |= carries_of(next, WORD, masks);
  carries |= carries_of(next, (size_t)(end - next), masks);
  return (carries & masks.sign) == 0;
}

static bool is_wide_integer(shape_dtype dtype) {
  return dtype == SHAPE_I64 || dtype == SHAPE_U64;
}

// The largest 64-bit integers round up to a double that is none of them.
static bool is_past_end(double value, shape_dtype dtype) {
  return (dtype == SHAPE_I64 && value >= 0x1p63) || (dtype == SHAPE_U64 && value >= 0x1p64);
}

// A block's scale is an f16: its largest value, divided by the largest step that it has.
static int64_t count_unquantisable(const shape_tensor *run, shape_dtype dtype) {
  const float least_infinite_scale = 65520, largest_step = dtype == SHAPE_Q4_0 ? 8 : 127;
  const float limit = least_infinite_scale * largest_step;
  piece room;
  memset(room.narrow, 0, sizeof room.narrow); // a fixed count lets compilers use vectors
  cast(&room, SHAPE_F32, run);
  int held = 0;
  for (int i = 0; i < PIECE; i++) held += fabsf(room.narrow[i]) < limit; // and a NaN is not
  return PIECE - held;
}

static int64_t count_in_piece(const shape_tensor *run, shape_dtype dtype) {
  piece stored, before, after, back;
  shape_dtype from = run->dtype;
  int64_t count = run->layout.extent[0], lost = 0;
  shape_tensor result = cast(&stored, dtype, run);
  bool is_rounding = loss_is_only_overflow(from, dtype);
  if (is_rounding && loss_is_all_finite(&stored, count, dtype)) return 0;
  cast(&before, SHAPE_F64, run);
  cast(&after, SHAPE_F64, &result);
  if (is_rounding) {
    for (int64_t i = 0; i < count; i++) lost += isinf(after.real[i]) && !isinf(before.real[i]);
    return lost;
  }

  // A double cannot tell all 64-bit integers apart, so those must also survive a cast back.
  if (is_wide_integer(from)) cast(&back, from, &result);
  for (int64_t i = 0; i < count; i++) {
    double value = before.real[i];
    bool differs = after.real[i] != value;
    if (is_real(from)) differs |= is_past_end(value, dtype);
    if (is_real(dtype)) differs |= is_past_end(value, from);
    if (is_wide_integer(from)) differs |= back.bits[i] != ((const uint64_t *)run->data)[i];
    lost += differs;
  }
  return lost;
}

int64_t loss_count(const shape_tensor *source, shape_dtype dtype) {
  if (!may_lose(source->dtype, dtype)) return 0;
  int64_t count = 0, lost = 0;
  shape_count(source->layout.extent, source->layout.rank, &count);
  for (int64_t done = 0; done < count; done += PIECE) {
    char *data = (char *)source->data + shape_offset_bytes(done, source->dtype);
    shape_tensor run = run_of(data, source->dtype, count - done < PIECE ? count - done : PIECE);
    bool quantises = shape_dtype_is_quantised(dtype);
    lost += quantises ? count_unquantisable(&run, dtype) : count_in_piece(&run, dtype);
  }
  return lost;
}
