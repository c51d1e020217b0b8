// Between u8 and i8 with a scale of 1 and a bias of 128 one way or the other, which is how a
// camera's pixels reach most quantised networks. That only flips each top bit, so a run goes by
// words or vectors. The scale is an argument, and is looked at when the conversion runs.
#ifndef SHAPE_DETAIL_CONVERT_SMALL_SIGN_H
#define SHAPE_DETAIL_CONVERT_SMALL_SIGN_H

#include <shape/detail/convert/small/helium.h>

// Whether the lines are runs of such types, and share one scale.
SHAPE_KERNEL bool shape_may_flip_signs(const shape_line_plan *plan, const shape_patch *patch) {
  bool changes_sign = (plan->from == SHAPE_U8 && plan->to == SHAPE_I8) ||
                      (plan->from == SHAPE_I8 && plan->to == SHAPE_U8);
  const shape_loop *row = plan->row;
  bool shares_scale = (plan->line.scale | row[0].scale | row[1].scale | row[2].scale |
                       row[3].scale | row[4].scale) == 0;
  return SHAPE_SPENDS_CODE && patch->is_scaled && changes_sign && shares_scale &&
         !shape_is_padded(patch) && shape_line_is_run(plan);
}

// Bits are compared, as a core without floats would call a function to compare values.
SHAPE_KERNEL bool shape_only_flips_signs(const shape_line_plan *plan, const shape_values *values) {
  float bias = plan->to == SHAPE_I8 ? -128.0F : 128.0F;
  return shape_float_to_bits(values->scale[0]) == shape_float_to_bits(1.0F) &&
         shape_float_to_bits(shape_bias_at(values, 0)) == shape_float_to_bits(bias);
}

SHAPE_KERNEL void shape_flip_signs_of_run(char *dst, const char *src, size_t count) {
  enum {
    SHAPE_AT_ONCE = 8,
    SHAPE_WORD_BYTES = SHAPE_HAS_WORDS ? 4 : 1,
    SHAPE_SIGN_BYTES = SHAPE_HAS_HELIUM ? 16 : SHAPE_WORD_BYTES
  };
  const uint32_t signs = 0x80808080U;
  for (size_t left = count / SHAPE_AT_ONCE / SHAPE_SIGN_BYTES; left > 0; left--) {
    SHAPE_SMALL_UNROLL
    for (int i = 0; i < SHAPE_AT_ONCE; i++) {
#if SHAPE_HAS_HELIUM
      const shape_helium_side run = shape_helium_side_of(SHAPE_U8, 1, true, 1);
      shape_helium_store(&dst, &run, 1, shape_helium_load(&src, &run, 1) ^ signs);
#else
      if (SHAPE_HAS_WORDS)
        shape_store_word(dst, shape_load_word(src) ^ signs);
      else
        *dst = (char)(*src ^ (char)signs);
      dst += SHAPE_SIGN_BYTES;
      src += SHAPE_SIGN_BYTES;
#endif
    }
  }
  for (size_t left = count % ((size_t)SHAPE_AT_ONCE * SHAPE_SIGN_BYTES) / 4; left > 0;
       left--, dst += 4, src += 4)
    shape_store_word(dst, shape_load_word(src) ^ signs);
  for (size_t i = 0; i < count % 4; i++) dst[i] = (char)(src[i] ^ (char)signs);
}

SHAPE_KERNEL void shape_flip_signs(shape_spot first, const shape_line_plan *plan) {
  SHAPE_FOR_OUTER_ROWS(plan) {
    shape_spot row = shape_rows_at(first, plan, i1, i2, i3, i4);
    for (ptrdiff_t left = plan->row[0].extent; left > 0; left--) {
      shape_flip_signs_of_run(row.dst, row.src, (size_t)plan->line.extent);
      row = shape_spot_after(row, plan, plan->row[0], 1);
    }
  }
}

#endif
