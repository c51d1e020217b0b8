// Uses every kind of declaration, as C or C++, with or without a C library. It exits with 0, or
// with the line of the first wrong answer.
#include "every.shape.h"

#define EXPECT(condition)                                                                          \
  do {                                                                                             \
    if (!(condition)) return __LINE__;                                                             \
  } while (0)

static every_frame frame;
static every_scratch scratch;

// This and the next are also compiled for a CUDA device.
SHAPE_DEVICE static int check_elements(every_elements *e) {
  every_elements_flag_tensor_set(&e->flag, true);
  every_elements_i8_tensor_set(&e->i8, -2);
  every_elements_i64_tensor_set(&e->i64, INT64_MIN + 1);
  every_elements_f64_tensor_set(&e->f64, 0.25);
  every_elements_u32_tensor_set(&e->u32, 0x01020304);
  every_elements_f16_tensor_set(&e->f16, 1.5F);
  every_elements_bf16_tensor_set(&e->bf16, -2.0F);
  EXPECT(sizeof *e == 64 && (char *)&e->i64 - (char *)e == 8 && (char *)&e->u64 - (char *)e == 40);
  EXPECT(every_elements_flag_tensor_get(&e->flag) && every_elements_i8_tensor_get(&e->i8) == -2);
  EXPECT(e->i64.data[0] == INT64_MIN + 1 && e->u32.data[0] == 0x01020304);
  EXPECT(every_elements_f64_tensor_get(&e->f64) == 0.25);
  EXPECT(e->f16.data[0] == 0x3e00 && every_elements_f16_tensor_get(&e->f16) == 1.5F);
  EXPECT(e->bf16.data[0] == 0xc000 && every_elements_bf16_tensor_get(&e->bf16) == -2.0F);
  return 0;
}

SHAPE_DEVICE static int check_views(every_scratch *arena, every_square *square) {
  every_input *input = every_input_wrap(every_scratch_member_image(arena), EVERY_INPUT_BYTES);
  every_patch_set(every_patch_of(input, 4, 5, 2), 1, 2, 9);
  EXPECT(input->data[2 * 400 + 5 * 20 + 7] == 9);
  EXPECT(every_blocked_offset(2, 1, 3) == (20 + 3) * 4 + 2);

  every_matrix matrix = every_any_square_of(square);
  every_column column = every_column_of(&matrix, 5);
  every_column_set(&column, 2, 2.5F);
  EXPECT(every_matrix_get(&matrix, 2, 5) == 2.5F && square->data[37] == 2.5F);
  return 0;
}

static int check_arena(void) {
  every_input *image = every_scratch_member_image(&scratch);
  every_blocked *half = every_scratch_member_half(&scratch);
  for (size_t i = 0; i < sizeof frame; i++) frame.data[i] = (uint8_t)(i % 251);
  every_prepare(image, every_centre_of_const(&frame));
  every_scratch_enter(&scratch, EVERY_SCRATCH_STEP_NARROW);
  for (int part = 0; part < 3; part++) every_to_blocks_part(half, image, part, 3);
  every_scratch_enter(&scratch, EVERY_SCRATCH_STEP_ADD);
  for (int i = 0; i < 20 * 20 * 4; i++) {
    int h = i / 80, w = i / 4 % 20, c = i % 4, pixel = ((h + 2) * 80 + (w + 2) * 3 + c) % 251;
    EXPECT(c == 3 ? half->data[i] == 0 : every_blocked_get(half, c, h, w) == (float)pixel);
  }
  every_scratch_leave(&scratch);
  return 0;
}

static int check_conversions(const every_square *square) {
  static every_turned turned, copied;
  every_turn(&turned, square);
  shape_tensor from = every_square_generic_const(square), to = every_turned_generic(&copied);
  EXPECT(shape_copy(&to, &from) == SHAPE_OK && every_turned_match(&to) == &copied);
  EXPECT(turned.data[5 * 16 + 2] == 2.5F && copied.data[5 * 16 + 2] == 2.5F);

  static int16_t memory[16 * 16];
  every_rows rows;
  every_matrix matrix = every_any_square_of_const(square);
  EXPECT(every_rows_init(&rows, memory, sizeof memory, 16, 16) == SHAPE_OK);
  EXPECT(every_round_rows(&rows, &matrix) == SHAPE_OK && memory[37] == 2);

  size_t bytes = 0;
  shape_status status = every_matrix_bytes(&bytes, 32768, 16384);
  EXPECT(status == (sizeof bytes == 8 ? SHAPE_OK : SHAPE_OVERFLOW));
  EXPECT(bytes == (status == SHAPE_OK ? 0x80000000U : 0));
  return 0;
}

// On a 32-bit target, these casts are calls into the compiler's own library.
static int check_long_casts(void) {
  static every_reals reals = {{1e30F, -1e30F, -2.5F, 1e18F}};
  every_longs longs = {{0}};
  every_to_longs(&longs, &reals);
  EXPECT(longs.data[0] == INT64_MAX && longs.data[1] == INT64_MIN);
  EXPECT(longs.data[2] == -2 && longs.data[3] == 999999984306749440);

  // Just above a tie, which a detour through double would round down.
  longs.data[0] = (INT64_C(1) << 60) + (INT64_C(1) << 36) + 1;
  every_to_reals(&reals, &longs);
  EXPECT((int64_t)reals.data[0] == (INT64_C(1) << 60) + (INT64_C(1) << 37));
  return 0;
}

static int check_blobs(every_mixed *mixed) {
  static every_trained trained;
  *every_trained_diff_at(&trained, 3) = 4;
  every_trained_update(&trained, 0.5F);
  every_mixed_zero_diff(mixed);
  EXPECT(*every_trained_data_at(&trained, 3) == -2 && mixed->diff.u32.data[0] == 0);
  return 0;
}

static int check_weights(const every_dense *dense) {
  EXPECT(dense->weight.data[1] == 3.5F &&
         every_dense_weight_tensor_get(&dense->weight, 0, 2) == 2.5F);
  EXPECT(dense->bias.data[0] == 0x0102030405060708 && dense->bias.data[1] == -2);
  return 0;
}

static int check_images(void) {
  const every_dense *dense = NULL;
  EXPECT(every_dense_from_image(&dense, &scratch, sizeof scratch) != SHAPE_OK && !dense);
#if __STDC_HOSTED__
  // shapec wrote packed.image in the byte order of the build machine.
  const uint16_t one = 1;
  shape_file file;
  shape_status status = every_dense_map(&dense, &file, "packed.image");
  EXPECT(status ==
         (*(const char *)&one == EVERY_PACKED_LITTLE ? SHAPE_OK : SHAPE_IMAGE_BYTE_ORDER));
  EXPECT(!dense || check_weights(dense) == 0);
  if (dense) shape_file_close(&file);

  EXPECT(every_dense_save(every_dense_packed, "saved.image") == SHAPE_OK);
  EXPECT(every_dense_map(&dense, &file, "saved.image") == SHAPE_OK);
  EXPECT(shape_image_verify(file.data, file.bytes) == SHAPE_OK && check_weights(dense) == 0);
  shape_file_close(&file);
#endif
  return 0;
}

#ifdef __CUDACC__
__global__ void check_on_device(int *lines, every_mixed *mixed, every_scratch *arena,
                                every_square *square) {
  lines[0] = check_elements(&mixed->diff);
  lines[1] = check_views(arena, square);
}
#endif

int main(void) {
  static every_mixed mixed;
  static every_square square;
  int line = check_elements(&mixed.diff);
  if (!line) line = check_views(&scratch, &square);
  if (!line) line = check_arena();
  if (!line) line = check_conversions(&square);
  if (!line) line = check_long_casts();
  if (!line) line = check_weights(every_dense_packed);
  if (!line) line = check_images();
  return line ? line : check_blobs(&mixed);
}
