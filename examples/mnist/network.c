// Two convolutions, each with a ReLU and a max pool, and a dense layer. The inner loop of each
// kernel runs over the axis that mnist.shape puts innermost.
#include "network.h"

enum { SIDE = MNIST_FILTERS_DIM_H };

// Adds what one input pixel gives to all channels of the output pixel at (y, x).
static void accumulate(const mnist_map *out, ptrdiff_t y, ptrdiff_t x, float pixel,
                       const mnist_filters *filters, ptrdiff_t in, ptrdiff_t dy, ptrdiff_t dx) {
  for (ptrdiff_t c = 0; c < out->dim_c; c++)
    *mnist_map_at(out, c, y, x) += pixel * mnist_filters_get(filters, c, in, dy, dx);
}

// Pixels outside the input count as 0.
static void convolve(mnist_map out, mnist_map in, mnist_filters filters, mnist_biases bias) {
  for (ptrdiff_t y = 0; y < out.dim_h; y++)
    for (ptrdiff_t x = 0; x < out.dim_w; x++) {
      for (ptrdiff_t c = 0; c < out.dim_c; c++)
        mnist_map_set(&out, c, y, x, mnist_biases_get(&bias, c));
      for (ptrdiff_t dy = 0; dy < SIDE; dy++)
        for (ptrdiff_t dx = 0; dx < SIDE; dx++) {
          ptrdiff_t row = y + dy - SIDE / 2, column = x + dx - SIDE / 2;
          if (row < 0 || row >= in.dim_h || column < 0 || column >= in.dim_w) continue;
          for (ptrdiff_t c = 0; c < in.dim_c; c++)
            accumulate(&out, y, x, mnist_map_get(&in, c, row, column), &filters, c, dy, dx);
        }
    }
}

// A max pool. Starting from 0 makes it the ReLU as well.
static void shrink(mnist_map out, mnist_map in, ptrdiff_t factor) {
  for (ptrdiff_t y = 0; y < out.dim_h; y++)
    for (ptrdiff_t x = 0; x < out.dim_w; x++)
      for (ptrdiff_t c = 0; c < out.dim_c; c++) {
        float largest = 0;
        for (ptrdiff_t i = 0; i < factor * factor; i++) {
          float value = mnist_map_get(&in, c, y * factor + i / factor, x * factor + i % factor);
          if (value > largest) largest = value;
        }
        mnist_map_set(&out, c, y, x, largest);
      }
}

static void classify(mnist_logits *restrict out, mnist_map in, const mnist_weights *weights) {
  for (ptrdiff_t digit = 0; digit < MNIST_LOGITS_DIM_DIGIT; digit++)
    mnist_logits_set(out, digit, mnist_weights_bias3_tensor_get(&weights->bias3, 0, digit));
  for (ptrdiff_t y = 0; y < in.dim_h; y++)
    for (ptrdiff_t x = 0; x < in.dim_w; x++)
      for (ptrdiff_t c = 0; c < in.dim_c; c++)
        for (ptrdiff_t digit = 0; digit < MNIST_LOGITS_DIM_DIGIT; digit++)
          *mnist_logits_at(out, digit) +=
              mnist_map_get(&in, c, y, x) *
              mnist_weights_dense_tensor_get(&weights->dense, c, y, x, digit);
}

void network_run(mnist_activations *arena, const mnist_weights *weights) {
  mnist_map input = mnist_input_of(mnist_activations_member_input(arena));
  mnist_map conv1 = mnist_conv1_of(mnist_activations_member_conv1(arena));
  mnist_map pool1 = mnist_pool1_of(mnist_activations_member_pool1(arena));
  mnist_map conv2 = mnist_conv2_of(mnist_activations_member_conv2(arena));
  mnist_map pool2 = mnist_pool2_of(mnist_activations_member_pool2(arena));

  mnist_activations_enter(arena, MNIST_ACTIVATIONS_STEP_CONVOLVE1);
  convolve(conv1, input, mnist_filters1_of_const(&weights->filters1),
           mnist_bias1_of_const(&weights->bias1));
  mnist_activations_enter(arena, MNIST_ACTIVATIONS_STEP_SHRINK1);
  shrink(pool1, conv1, 2);
  mnist_activations_enter(arena, MNIST_ACTIVATIONS_STEP_CONVOLVE2);
  convolve(conv2, pool1, mnist_filters2_of_const(&weights->filters2),
           mnist_bias2_of_const(&weights->bias2));
  mnist_activations_enter(arena, MNIST_ACTIVATIONS_STEP_SHRINK2);
  shrink(pool2, conv2, 3);
  mnist_activations_enter(arena, MNIST_ACTIVATIONS_STEP_CLASSIFY);
  classify(mnist_activations_member_output(arena), pool2, weights);
  mnist_activations_leave(arena);
}
