// A program written against release 0.1.0, which printed program.txt. It never changes.
#include "old.shape.h"

#include <stdio.h>
#include <stdlib.h>

static void require(shape_status status) {
  if (status == SHAPE_OK) return;
  puts(shape_status_text(status));
  exit(1);
}

static void show(shape_tensor tensor) {
  require(shape_tensor_print(&tensor, stdout));
}

static void use_tensors(old_input *input) {
  static old_frame frame;
  for (int y = 0; y < OLD_FRAME_DIM_H; y++)
    for (int x = 0; x < OLD_FRAME_DIM_W; x++)
      for (int c = 0; c < 3; c++) old_frame_set(&frame, y, x, c, (uint8_t)(y * 20 + x * 3 + c));
  for (int part = 0; part < 2; part++) old_prepare_part(input, old_centre_of(&frame), part, 2);
  printf("%d %d %d\n", (int)OLD_ROUNDED, (int)OLD_FRAME_BYTES, (int)old_tiles_offset(2, 1, 3));
  show(old_input_generic(input));
  show(old_patch_generic(old_patch_of(input, 1, 2)));
  show(old_mixed_generic(old_mixed_of(input)));
  show(old_cut_generic(old_cut_of(input)));
  show(old_line_generic(old_row_of(input, 1, 3)));
}

static void use_handles(old_input *input) {
  float memory[6] = {0};
  old_matrix matrix;
  old_turned turned;
  require(old_matrix_init(&matrix, old_input_data(input), sizeof *input, 2, 3));
  require(old_turned_init(&turned, memory, sizeof memory, matrix.dim_out, matrix.dim_in));
  require(old_turn(&turned, &matrix));
  old_column column = old_column_of(&matrix, 2);
  printf("%g %g %g\n", memory[1], old_turned_get(&turned, 1, 2), old_column_get(&column, 1));
  printf("%d\n", (int)old_matrix_init(&matrix, memory, sizeof memory, 7, 1));
}

static void use_generic_tensors(old_input *input) {
  shape_tensor part = old_input_generic(input), copy;
  require(shape_view_at(&part, 0, 1));
  require(shape_view_every(&part, 1, 3));
  require(shape_view_permute(&part, (const int[]){1, 0}));
  int16_t memory[8];
  require(shape_tensor_init(&copy, memory, sizeof memory, SHAPE_I16, part.layout.extent, 2));
  require(shape_copy(&copy, &part));
  show(copy);

  shape_iterator run;
  require(shape_iterator_init(&run, &part, SHAPE_INDEX_ORDER));
  while (shape_iterator_next(&run))
    for (size_t i = 0; i < run.count; i++) printf("%g ", ((const float *)run.data)[i]);
  printf("%d\n", old_input_match(&part) == NULL);
}

static void use_blobs(void) {
  old_trained trained = {{{1, 2, 3, 4}}, {{4, 3, 2, 1}}};
  old_trained_update(&trained, 0.5F);
  shape_blob lent = old_trained_generic(&trained), own;
  require(shape_blob_init(&own, NULL));
  require(shape_blob_reshape_like(&own, &lent));
  shape_blob_fill(&own, SHAPE_BLOB_DATA, 2);
  printf("%g %g\n", shape_blob_sum_abs(&lent, SHAPE_BLOB_DATA),
         shape_blob_sum_squares(&own, SHAPE_BLOB_DATA));
  shape_blob_free(&own);
}

static void use_arena(const old_input *input) {
  static old_scratch arena;
  *old_scratch_member_image(&arena) = *input;
  old_scratch_enter(&arena, OLD_SCRATCH_STEP_NARROW);
  old_to_tiles(old_scratch_member_half(&arena), old_scratch_member_image(&arena));
  old_scratch_enter(&arena, OLD_SCRATCH_STEP_ADD);
  old_scratch_total_tensor_set(old_scratch_member_total(&arena), 1.5);
  old_scratch_leave(&arena);
  printf("%g %d\n", old_tiles_get(old_scratch_member_half(&arena), 2, 3, 1),
         OLD_SCRATCH_OFFSET_IMAGE);
}

static void use_image(const char *path, const char *copy_path) {
  shape_file file;
  const old_weights *weights;
  require(old_weights_map(&weights, &file, path));
  require(shape_image_verify(file.data, file.bytes));
  show(old_weights_count_tensor_generic_const(&weights->count));
  show(old_layer_wq_tensor_generic_const(&weights->layers[1].wq));
  show(old_weights_class_tensor_generic_const(&weights->class_));
  old_matrix norm = old_norm_of_const(&weights->layers[0].norm);
  show(old_matrix_generic_const(&norm));
  require(old_weights_save(weights, copy_path));
  shape_file_close(&file);
}

int main(int argc, char **argv) {
  static old_input input;
  if (argc != 3) return 2;
  use_tensors(&input);
  use_handles(&input);
  use_generic_tensors(&input);
  use_blobs();
  use_arena(&input);
  use_image(argv[1], argv[2]);
  return 0;
}
