// The same loops on `restrict` pointers. Every size is a literal at the call, which is inlined.
#include "contenders.h"

#define LAYER static inline __attribute__((always_inline)) void

enum { MOST_CHANNELS = 32 };

// Maps and windows are square. These are separate parameters because clang learns the fields of a
// struct too late to treat them as it would literals.
#define SIZES ptrdiff_t in_side, ptrdiff_t out_side, ptrdiff_t channels, ptrdiff_t window

LAYER convolve(float *restrict out, const float *restrict in, const float *restrict filter, SIZES,
               ptrdiff_t in_channels, ptrdiff_t stride) {
  for (ptrdiff_t y = 0; y < out_side; y++)
    for (ptrdiff_t x = 0; x < out_side; x++) {
      float sums[MOST_CHANNELS];
      for (ptrdiff_t o = 0; o < channels; o++) sums[o] = 0;
      for (ptrdiff_t h = 0; h < window; h++)
        for (ptrdiff_t w = 0; w < window; w++)
          for (ptrdiff_t i = 0; i < in_channels; i++)
            for (ptrdiff_t o = 0; o < channels; o++)
              sums[o] += in[((y * stride + h) * in_side + x * stride + w) * in_channels + i] *
                         filter[((h * window + w) * in_channels + i) * channels + o];
      for (ptrdiff_t o = 0; o < channels; o++) out[(y * out_side + x) * channels + o] = sums[o];
    }
}

LAYER depthwise(int8_t *restrict out, const int8_t *restrict in, const int8_t *restrict filter,
                SIZES, int shift) {
  for (ptrdiff_t y = 0; y < out_side; y++)
    for (ptrdiff_t x = 0; x < out_side; x++) {
      int32_t sums[MOST_CHANNELS];
      for (ptrdiff_t c = 0; c < channels; c++) sums[c] = 0;
      for (ptrdiff_t h = 0; h < window; h++)
        for (ptrdiff_t w = 0; w < window; w++)
          for (ptrdiff_t c = 0; c < channels; c++)
            sums[c] += in[((y + h) * in_side + x + w) * channels + c] *
                       filter[(h * window + w) * channels + c];
      for (ptrdiff_t c = 0; c < channels; c++)
        out[(y * out_side + x) * channels + c] = (int8_t)(sums[c] >> shift);
    }
}

LAYER pool(float *restrict out, const float *restrict in, SIZES) {
  for (ptrdiff_t y = 0; y < out_side; y++)
    for (ptrdiff_t x = 0; x < out_side; x++) {
      float sums[MOST_CHANNELS];
      for (ptrdiff_t c = 0; c < channels; c++) sums[c] = 0;
      for (ptrdiff_t h = 0; h < window; h++)
        for (ptrdiff_t w = 0; w < window; w++)
          for (ptrdiff_t c = 0; c < channels; c++)
            sums[c] += in[((y * window + h) * in_side + x * window + w) * channels + c];
      for (ptrdiff_t c = 0; c < channels; c++) out[(y * out_side + x) * channels + c] = sums[c];
    }
}

static inline float relu(float value) {
  return value > 0 ? value : 0;
}

LAYER double_relu(float *restrict out, const float *restrict in, ptrdiff_t count) {
  for (ptrdiff_t i = 0; i < count; i++) out[i] = relu(in[i] + in[i]);
}

LAYER add_relu_in_place(float *restrict sum, const float *restrict other, ptrdiff_t count) {
  for (ptrdiff_t i = 0; i < count; i++) sum[i] = relu(sum[i] + other[i]);
}

void hand_convolutions(void *arena, const net_weights *weights) {
  float *y = net_convolutions_member_y(arena)->data;
  convolve(y, net_convolutions_member_x(arena)->data, weights->first.data, 35, 17, 16, 3, 3, 2);
  convolve(net_convolutions_member_z(arena)->data, y, weights->second.data, 17, 15, 8, 3, 16, 1);
}

void hand_depthwises(void *arena, const net_weights *weights) {
  int8_t *y = net_depthwises_member_y(arena)->data;
  depthwise(y, net_depthwises_member_x(arena)->data, weights->wide.data, 26, 24, 32, 3, 7);
  depthwise(net_depthwises_member_z(arena)->data, y, weights->narrow.data, 24, 23, 32, 2, 6);
}

void hand_pools(void *arena, const net_weights *weights) {
  (void)weights;
  float *y = net_pools_member_y(arena)->data;
  pool(y, net_pools_member_x(arena)->data, 48, 24, 8, 2);
  pool(net_pools_member_z(arena)->data, y, 24, 8, 8, 3);
}

void hand_sums(void *arena, const net_weights *weights) {
  (void)weights;
  const float *x = net_sums_member_x(arena)->data;
  float *z = net_sums_member_z(arena)->data;
  double_relu(z, x, NET_SUMS_X_TENSOR_COUNT);
  add_relu_in_place(z, x, NET_SUMS_X_TENSOR_COUNT);
}
