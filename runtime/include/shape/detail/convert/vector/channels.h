// Splitting pixels of 2 to 8 slots into planes, and interleaving them again, in the registers of
// one vector width.
//
// Each factor of 2 in the slots takes a round of unzips or zips. What is left is odd, and so shares
// no factor with the lanes of a vector. The items of one channel then lie in different lanes:
//
//   rgbr gbrg brgb   three vectors of four pixels
//   r..r ..r. .r..   blending their reds gives the pixels 0, 3, 2 and 1,
//                    which one look-up puts in order.
//
// SSE2 has no look-up. It takes twice the vectors, and zips them until the rounds have rotated each
// index to its place.
#ifdef SHAPE_WIDTH

// For each byte, the lane of its item within its span.
SHAPE_VECTOR_KERNEL SHAPE_V(u8) SHAPE_V(lane_numbers)(int item) {
  return SHAPE_V(byte_numbers)() % (uint8_t)SHAPE_V(span) / (uint8_t)item;
}

// Gives each lane the item that `lanes` names, modulo the lanes of a span.
SHAPE_VECTOR_KERNEL SHAPE_VECTOR SHAPE_V(look_up_items)(SHAPE_VECTOR vector, SHAPE_V(u8) lanes,
                                                        int item) {
  SHAPE_V(u8) numbers = lanes * (uint8_t)item + SHAPE_V(byte_numbers)() % (uint8_t)item;
  return SHAPE_V(look_up)(vector, numbers % (uint8_t)SHAPE_V(span));
}

// A mask of the lanes that hold channel `c` in the k-th of `odd` vectors of whole pixels.
SHAPE_VECTOR_KERNEL SHAPE_VECTOR SHAPE_V(lanes_of_channel)(int c, int k, int odd, int item) {
  uint8_t first = (uint8_t)(k * (SHAPE_V(span) / item) % odd);
  return (SHAPE_VECTOR)((SHAPE_V(lane_numbers)(item) + first) % (uint8_t)odd == (uint8_t)c);
}

// Splits `odd` vectors of whole pixels, of which only the first `used` matter. Channel c goes to
// planes[c * step].
SHAPE_VECTOR_KERNEL void SHAPE_V(split_odd)(SHAPE_VECTOR *planes, ptrdiff_t step,
                                            const SHAPE_VECTOR *pixels, int odd, int used,
                                            int item) {
  SHAPE_UNROLL
  for (int c = 0; c < odd; c++) {
    SHAPE_VECTOR mixed = pixels[0];
    SHAPE_UNROLL
    for (int k = 1; k < used; k++)
      mixed = SHAPE_V(blend)(SHAPE_V(lanes_of_channel)(c, k, odd, item), pixels[k], mixed);
    SHAPE_V(u8) lanes = SHAPE_V(lane_numbers)(item) * (uint8_t)odd + (uint8_t)c;
    planes[c * step] = SHAPE_V(look_up_items)(mixed, lanes, item);
  }
}

// Undoes split_odd.
SHAPE_VECTOR_KERNEL void SHAPE_V(interleave_odd)(SHAPE_VECTOR *pixels, const SHAPE_VECTOR *planes,
                                                 ptrdiff_t step, int odd, int item) {
  SHAPE_VECTOR mixed[SHAPE_MOST_SLOTS];
  SHAPE_UNROLL
  for (int c = 0; c < odd; c++) {
    SHAPE_V(u8) lanes = (SHAPE_V(lane_numbers)(item) - (uint8_t)c) * (uint8_t)shape_inverse_of(odd);
    mixed[c] = SHAPE_V(look_up_items)(planes[c * step], lanes, item);
  }
  SHAPE_UNROLL
  for (int k = 0; k < odd; k++) {
    pixels[k] = mixed[0];
    SHAPE_UNROLL
    for (int c = 1; c < odd; c++)
      pixels[k] = SHAPE_V(blend)(SHAPE_V(lanes_of_channel)(c, k, odd, item), mixed[c], pixels[k]);
  }
}

#if SHAPE_WIDTH == 32
// The piece numbered `first` among those of the vectors `v`, and then the one numbered `second`.
SHAPE_VECTOR_KERNEL shape_v32_i32 shape_v32_two_pieces(const shape_v32_i32 *v, int first,
                                                       int second) {
  shape_v32_i32 a = v[first / 2];
  shape_v32_i32 b = v[second / 2];
  if (first % 2 == second % 2) {
    if (first % 2 == 0) return __builtin_shufflevector(a, b, 0, 1, 2, 3, 8, 9, 10, 11);
    return __builtin_shufflevector(a, b, 4, 5, 6, 7, 12, 13, 14, 15);
  }
  if (first % 2 == 0) return __builtin_shufflevector(a, b, 0, 1, 2, 3, 12, 13, 14, 15);
  return __builtin_shufflevector(a, b, 4, 5, 6, 7, 8, 9, 10, 11);
}

// AVX2 sorts the first half of the pixels in the low pieces of its vectors, and the second half in
// the high ones. This moves them there from the order of memory, or back.
SHAPE_VECTOR_KERNEL void shape_v32_deal_pieces(shape_v32_i32 *v, int count, bool back) {
  shape_v32_i32 old[SHAPE_MOST_SLOTS];
  SHAPE_UNROLL
  for (int k = 0; k < count; k++) old[k] = v[k];
  SHAPE_UNROLL
  for (int k = 0; k < count; k++) {
    int first = back ? 2 * k % count * 2 + 2 * k / count : k;
    int second = back ? (2 * k + 1) % count * 2 + (2 * k + 1) / count : count + k;
    v[k] = shape_v32_two_pieces(old, first, second);
  }
}
#endif

// From `slots * depth` vectors of whole pixels to `depth` vectors of each plane, in place. Only
// the first `bytes` bytes hold pixels that matter.
SHAPE_VECTOR_KERNEL void SHAPE_V(split)(SHAPE_VECTOR *v, int slots, int depth, int item,
                                        ptrdiff_t bytes) {
  int odd = shape_odd_part(slots);
  int groups = slots / odd;
  if (slots == 1) return;
#if SHAPE_WIDTH == 16
  if (odd > 1 && depth == 2) {
    int zips = __builtin_ctz(32U / (unsigned)item);
    SHAPE_UNROLL
    for (int round = 0; round < zips; round++) shape_v16_zip_round(v, 2 * slots, item, false);
    return;
  }
#elif SHAPE_WIDTH == 32
  shape_v32_deal_pieces(v, slots, false);
#endif
  int unzips = __builtin_ctz((unsigned)groups);
  SHAPE_UNROLL
  for (int round = 0; round < unzips; round++) SHAPE_V(unzip_round)(v, slots * depth, item);
  if (odd == 1) return;

  // Each group now has pixels of `odd` channels, which in the source lay `groups` slots apart.
  SHAPE_VECTOR planes[SHAPE_MOST_SLOTS];
  int used = (int)shape_least((bytes / groups - 1) / SHAPE_V(span) + 1, odd);
  SHAPE_UNROLL
  for (ptrdiff_t g = 0; g < groups; g++)
    SHAPE_V(split_odd)(planes + g, groups, v + g * odd, odd, used, item);
  SHAPE_UNROLL
  for (int c = 0; c < slots; c++) v[c] = planes[c];
}

// Undoes split.
SHAPE_VECTOR_KERNEL void SHAPE_V(interleave)(SHAPE_VECTOR *v, int slots, int depth, int item) {
  int odd = shape_odd_part(slots);
  int groups = slots / odd;
#if SHAPE_WIDTH == 16
  if (odd > 1 && depth == 2) {
    int unzips = __builtin_ctz(32U / (unsigned)item);
    SHAPE_UNROLL
    for (int round = 0; round < unzips; round++) shape_v16_unzip_round(v, 2 * slots, item);
    return;
  }
#endif
  if (odd > 1) {
    SHAPE_VECTOR planes[SHAPE_MOST_SLOTS];
    SHAPE_UNROLL
    for (int c = 0; c < slots; c++) planes[c] = v[c];
    SHAPE_UNROLL
    for (ptrdiff_t g = 0; g < groups; g++)
      SHAPE_V(interleave_odd)(v + g * odd, planes + g, groups, odd, item);
  }
  int zips = __builtin_ctz((unsigned)groups);
  SHAPE_UNROLL
  for (int round = 0; round < zips; round++) SHAPE_V(zip_round)(v, slots * depth, item, false);
#if SHAPE_WIDTH == 32
  shape_v32_deal_pieces(v, slots, true);
#endif
}

#endif
