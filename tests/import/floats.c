// The kernels of floats.shape. They reach every element through its accessor, so they are right in
// any layout.
#include "floats.shape.h"

#include <math.h>

// An element of a map.
typedef struct place {
  ptrdiff_t n, h, w, c;
} place;

static ptrdiff_t count_of(const floats_map *map) {
  return map->dim_n * map->dim_h * map->dim_w * map->dim_c;
}

static place place_of(const floats_map *map, ptrdiff_t index) {
  ptrdiff_t pixel = index / map->dim_c, row = pixel / map->dim_w;
  return (place){row / map->dim_h, row % map->dim_h, pixel % map->dim_w, index % map->dim_c};
}

static float get_or(const floats_map *map, place at, float outside) {
  bool is_inside = at.h >= 0 && at.h < map->dim_h && at.w >= 0 && at.w < map->dim_w;
  return is_inside ? floats_map_get(map, at.n, at.h, at.w, at.c) : outside;
}

static float clamp(float value, float min, float max) {
  return fminf(fmaxf(value, min), max);
}

int floats_conv_2d(const floats_conv_2d_args *args, void *context) {
  (void)context;
  const floats_filters *filter = &args->filter;
  for (ptrdiff_t i = 0; i < count_of(&args->output); i++) {
    place out = place_of(&args->output, i);
    ptrdiff_t first = out.c / (filter->dim_out / args->groups) * filter->dim_in;
    float sum = floats_channels_get(&args->bias, out.c);
    for (ptrdiff_t h = 0; h < filter->dim_h; h++) {
      for (ptrdiff_t w = 0; w < filter->dim_w; w++) {
        for (ptrdiff_t c = 0; c < filter->dim_in; c++) {
          place in = {out.n, out.h * args->stride_h + h * args->dilation_h - args->pad_top,
                      out.w * args->stride_w + w * args->dilation_w - args->pad_left, first + c};
          sum += get_or(&args->input, in, 0) * floats_filters_get(filter, out.c, h, w, c);
        }
      }
    }
    floats_map_set(&args->output, out.n, out.h, out.w, out.c, clamp(sum, args->min, args->max));
  }
  return 0;
}

int floats_depthwise_conv_2d(const floats_depthwise_conv_2d_args *args, void *context) {
  (void)context;
  for (ptrdiff_t i = 0; i < count_of(&args->output); i++) {
    place out = place_of(&args->output, i);
    float sum = floats_channels_get(&args->bias, out.c);
    for (ptrdiff_t h = 0; h < args->filter.dim_h; h++) {
      for (ptrdiff_t w = 0; w < args->filter.dim_w; w++) {
        place in = {out.n, out.h * args->stride_h + h - args->pad_top,
                    out.w * args->stride_w + w - args->pad_left,
                    out.c / (args->output.dim_c / args->input.dim_c)};
        sum += get_or(&args->input, in, 0) * floats_planes_get(&args->filter, h, w, out.c);
      }
    }
    floats_map_set(&args->output, out.n, out.h, out.w, out.c, sum);
  }
  return 0;
}

int floats_transpose_conv(const floats_transpose_conv_args *args, void *context) {
  (void)context;
  for (ptrdiff_t i = 0; i < count_of(&args->output); i++) {
    place out = place_of(&args->output, i);
    float sum = floats_channels_get(&args->bias, out.c);
    for (ptrdiff_t j = 0; j < count_of(&args->input); j++) {
      place in = place_of(&args->input, j);
      ptrdiff_t h = out.h + args->pad_top - in.h * args->stride_h;
      ptrdiff_t w = out.w + args->pad_left - in.w * args->stride_w;
      if (in.n == out.n && h >= 0 && h < args->filter.dim_h && w >= 0 && w < args->filter.dim_w)
        sum += get_or(&args->input, in, 0) * floats_filters_get(&args->filter, out.c, h, w, in.c);
    }
    floats_map_set(&args->output, out.n, out.h, out.w, out.c, sum);
  }
  return 0;
}

int floats_max_pool_2d(const floats_max_pool_2d_args *args, void *context) {
  (void)context;
  for (ptrdiff_t i = 0; i < count_of(&args->output); i++) {
    place out = place_of(&args->output, i);
    float most = -INFINITY;
    for (ptrdiff_t h = 0; h < args->window_h; h++) {
      for (ptrdiff_t w = 0; w < args->window_w; w++) {
        place in = {out.n, out.h * args->stride_h + h - args->pad_top,
                    out.w * args->stride_w + w - args->pad_left, out.c};
        most = fmaxf(most, get_or(&args->input, in, -INFINITY));
      }
    }
    floats_map_set(&args->output, out.n, out.h, out.w, out.c, most);
  }
  return 0;
}

int floats_fully_connected(const floats_fully_connected_args *args, void *context) {
  (void)context;
  for (ptrdiff_t n = 0; n < args->output.dim_n; n++) {
    for (ptrdiff_t out = 0; out < args->output.dim_c; out++) {
      float sum = floats_channels_get(&args->bias, out);
      for (ptrdiff_t c = 0; c < args->input.dim_c; c++)
        sum += floats_rows_get(&args->input, n, c) * floats_matrix_get(&args->filter, out, c);
      floats_rows_set(&args->output, n, out, clamp(sum, args->min, args->max));
    }
  }
  return 0;
}

int floats_batch_matmul(const floats_batch_matmul_args *args, void *context) {
  (void)context;
  for (ptrdiff_t n = 0; n < args->output.dim_n; n++) {
    for (ptrdiff_t row = 0; row < args->output.dim_row; row++) {
      for (ptrdiff_t column = 0; column < args->output.dim_column; column++) {
        float sum = 0;
        for (ptrdiff_t i = 0; i < args->input.dim_column; i++)
          sum += floats_matrices_get(&args->input, n, row, i) *
                 floats_matrices_get(&args->other, n, i, column);
        floats_matrices_set(&args->output, n, row, column, sum);
      }
    }
  }
  return 0;
}

int floats_softmax(const floats_softmax_args *args, void *context) {
  (void)context;
  for (ptrdiff_t n = 0; n < args->input.dim_n; n++) {
    for (ptrdiff_t c = 0; c < args->input.dim_c; c++) {
      float own = floats_rows_get(&args->input, n, c), sum = 0;
      for (ptrdiff_t i = 0; i < args->input.dim_c; i++)
        sum += expf(args->beta * (floats_rows_get(&args->input, n, i) - own));
      floats_rows_set(&args->output, n, c, 1 / sum);
    }
  }
  return 0;
}

int floats_mean(const floats_mean_args *args, void *context) {
  (void)context;
  for (ptrdiff_t n = 0; n < args->input.dim_n; n++) {
    for (ptrdiff_t c = 0; c < args->input.dim_c; c++) {
      float sum = 0;
      for (ptrdiff_t i = 0; i < args->input.dim_i; i++)
        sum += floats_groups_get(&args->input, n, i, c);
      floats_rows_set(&args->output, n, c, sum / (float)args->input.dim_i);
    }
  }
  return 0;
}

int floats_add(const floats_add_args *args, void *context) {
  (void)context;
  for (ptrdiff_t i = 0; i < args->output.dim_i; i++)
    args->output.data[i] = args->input.data[i] + args->other.data[i % args->other.dim_i];
  return 0;
}

int floats_sub(const floats_sub_args *args, void *context) {
  (void)context;
  for (ptrdiff_t i = 0; i < args->output.dim_i; i++)
    args->output.data[i] = args->input.data[i] - args->other.data[i];
  return 0;
}

int floats_clip(const floats_clip_args *args, void *context) {
  (void)context;
  for (ptrdiff_t i = 0; i < args->output.dim_i; i++)
    args->output.data[i] = clamp(args->input.data[i], args->min, args->max);
  return 0;
}
