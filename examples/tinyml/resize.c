// The kernels that give a map another height and width. Each works out, one axis at a time, where
// an index of the output lies in the input.
#include "fixed_point.h"
#include "tiny.shape.h"

#include <math.h>

// With `align_corners`, the first and the last elements of both sides lie on each other. So the
// scale is that of the gaps between elements, of which there is one fewer.
static ptrdiff_t fewer_gaps(bool align_corners, ptrdiff_t output_extent) {
  return align_corners && output_extent > 1;
}

static ptrdiff_t nearest_index(const tiny_resize_nearest_neighbor_args *args, ptrdiff_t index,
                               ptrdiff_t input_extent, ptrdiff_t output_extent) {
  ptrdiff_t fewer = fewer_gaps(args->align_corners, output_extent);
  float scale = (float)(input_extent - fewer) / (float)(output_extent - fewer);
  float place = ((float)index + (args->half_pixel_centers ? 0.5F : 0)) * scale;
  ptrdiff_t nearest = (ptrdiff_t)(args->align_corners ? roundf(place) : place);
  return nearest < input_extent ? nearest : input_extent - 1;
}

int tiny_resize_nearest_neighbor(const tiny_resize_nearest_neighbor_args *args, void *context) {
  (void)context;
  const tiny_map input = args->input, output = args->output;
  for (ptrdiff_t n = 0; n < output.dim_n; n++)
    for (ptrdiff_t y = 0; y < output.dim_h; y++)
      for (ptrdiff_t x = 0; x < output.dim_w; x++) {
        ptrdiff_t h = nearest_index(args, y, input.dim_h, output.dim_h);
        ptrdiff_t w = nearest_index(args, x, input.dim_w, output.dim_w);
        for (ptrdiff_t c = 0; c < output.dim_c; c++)
          tiny_map_set(&output, n, y, x, c, tiny_map_get(&input, n, h, w, c));
      }
  return 0;
}

// Places between two elements are counted in 1,024ths.
#define WHOLE 1024

typedef struct neighbours {
  ptrdiff_t before, after;
  int32_t share_of_after;
} neighbours;

static neighbours find_neighbours(const tiny_resize_bilinear_args *args, ptrdiff_t index,
                                  ptrdiff_t input_extent, ptrdiff_t output_extent) {
  ptrdiff_t fewer = fewer_gaps(args->align_corners, output_extent), gaps = output_extent - fewer;
  int32_t scale = (int32_t)((WHOLE * (input_extent - fewer) + gaps / 2) / gaps);
  int32_t place = (int32_t)index * scale;
  if (args->half_pixel_centers) place += scale / 2 - WHOLE / 2;
  place = clamp(place, 0, (int32_t)(input_extent - 1) * WHOLE);
  return (neighbours){place / WHOLE, (place + WHOLE - 1) / WHOLE, place % WHOLE};
}

static int32_t blend(int32_t before, int32_t after, int32_t share_of_after) {
  return before * (WHOLE - share_of_after) + after * share_of_after;
}

static int32_t blend_in_row(const tiny_map *input, ptrdiff_t n, ptrdiff_t h, neighbours w,
                            ptrdiff_t c) {
  return blend(tiny_map_get(input, n, h, w.before, c), tiny_map_get(input, n, h, w.after, c),
               w.share_of_after);
}

int tiny_resize_bilinear(const tiny_resize_bilinear_args *args, void *context) {
  (void)context;
  const tiny_map input = args->input, output = args->output;
  for (ptrdiff_t n = 0; n < output.dim_n; n++)
    for (ptrdiff_t y = 0; y < output.dim_h; y++)
      for (ptrdiff_t x = 0; x < output.dim_w; x++) {
        neighbours h = find_neighbours(args, y, input.dim_h, output.dim_h);
        neighbours w = find_neighbours(args, x, input.dim_w, output.dim_w);
        for (ptrdiff_t c = 0; c < output.dim_c; c++) {
          int32_t value_q20 = blend(blend_in_row(&input, n, h.before, w, c),
                                    blend_in_row(&input, n, h.after, w, c), h.share_of_after);
          tiny_map_set(&output, n, y, x, c, (int8_t)shift_right_rounding(value_q20, 20));
        }
      }
  return 0;
}
