// The kernels that make one element of a whole axis. Import has brought that axis to the middle of
// [n, i, c], whichever axes the model names.
#include "fixed_point.h"
#include "tiny.shape.h"

int tiny_sum(const tiny_sum_args *args, void *context) {
  (void)context;
  const tiny_groups input = args->input;
  for (ptrdiff_t n = 0; n < input.dim_n; n++)
    for (ptrdiff_t c = 0; c < input.dim_c; c++) {
      int32_t sum = 0;
      for (ptrdiff_t i = 0; i < input.dim_i; i++)
        sum += tiny_groups_get(&input, n, i, c) - args->input_zero_point;
      int32_t result = rescale(sum, args->multiplier, args->shift) + args->output_zero_point;
      tiny_rows_set(&args->output, n, c, saturate(result));
    }
  return 0;
}

// The division by the count goes into the multiplier, which is first made as large as fits.
int tiny_mean(const tiny_mean_args *args, void *context) {
  ptrdiff_t count = args->input.dim_i;
  if (count == 0) return 1;
  int32_t extra_bits = 0;
  while (count >> (extra_bits + 1) > 0 && extra_bits - 31 < args->shift) extra_bits++;
  const tiny_sum_args sum = {.input = args->input,
                             .output = args->output,
                             .multiplier =
                                 (int32_t)(((int64_t)args->multiplier << extra_bits) / count),
                             .shift = args->shift - extra_bits,
                             .input_zero_point = args->input_zero_point,
                             .output_zero_point = args->output_zero_point};
  return tiny_sum(&sum, context);
}

// The first of the largest. The axis has at least one element.
static ptrdiff_t find_largest(const tiny_groups *input, ptrdiff_t n, ptrdiff_t c) {
  ptrdiff_t largest = 0;
  for (ptrdiff_t i = 1; i < input->dim_i; i++)
    if (tiny_groups_get(input, n, i, c) > tiny_groups_get(input, n, largest, c)) largest = i;
  return largest;
}

int tiny_reduce_max(const tiny_reduce_max_args *args, void *context) {
  (void)context;
  const tiny_groups *input = &args->input;
  if (input->dim_i == 0) return 1;
  for (ptrdiff_t n = 0; n < input->dim_n; n++)
    for (ptrdiff_t c = 0; c < input->dim_c; c++)
      tiny_rows_set(&args->output, n, c, tiny_groups_get(input, n, find_largest(input, n, c), c));
  return 0;
}

int tiny_arg_max(const tiny_arg_max_args *args, void *context) {
  (void)context;
  const tiny_groups *input = &args->input;
  if (input->dim_i == 0) return 1;
  for (ptrdiff_t n = 0; n < input->dim_n; n++)
    for (ptrdiff_t c = 0; c < input->dim_c; c++)
      tiny_arg_max_output_tensor_set(&args->output, n, c, (int32_t)find_largest(input, n, c));
  return 0;
}
