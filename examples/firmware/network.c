// The network's three steps. Their inputs and outputs are members of one arena.
#include "network.h"

typedef lines_activations_image_tensor image;
typedef lines_activations_edges_tensor edges;
typedef lines_activations_pooled_tensor pooled;

static int16_t apply_filter(const lines_patch *patch, const lines_weights *weights, int filter) {
  int sum = 0;
  for (int h = 0; h < LINES_PATCH_DIM_H; h++)
    for (int w = 0; w < LINES_PATCH_DIM_W; w++)
      sum += lines_patch_get(patch, h, w) *
             lines_weights_filters_tensor_get(&weights->filters, filter, h, w);
  return (int16_t)(sum > 0 ? sum : 0);
}

static void convolve(edges *restrict out, const image *restrict in, const lines_weights *weights) {
  for (int h = 0; h < LINES_ACTIVATIONS_EDGES_TENSOR_DIM_H; h++)
    for (int w = 0; w < LINES_ACTIVATIONS_EDGES_TENSOR_DIM_W; w++)
      for (int filter = 0; filter < LINES_WAYS; filter++)
        lines_activations_edges_tensor_set(
            out, h, w, filter, apply_filter(lines_patch_of_const(in, h, w), weights, filter));
}

static int16_t largest_of_four(const edges *in, int h, int w, int filter) {
  int16_t largest = 0;
  for (int i = 0; i < 4; i++) {
    int16_t value = lines_activations_edges_tensor_get(in, h + i / 2, w + i % 2, filter);
    if (value > largest) largest = value;
  }
  return largest;
}

static void pool(pooled *restrict out, const edges *restrict in) {
  for (int filter = 0; filter < LINES_WAYS; filter++)
    for (int h = 0; h < LINES_ACTIVATIONS_POOLED_TENSOR_DIM_H; h++)
      for (int w = 0; w < LINES_ACTIVATIONS_POOLED_TENSOR_DIM_W; w++)
        lines_activations_pooled_tensor_set(out, filter, h, w,
                                            largest_of_four(in, 2 * h, 2 * w, filter));
}

static int32_t score(const pooled *in, const lines_weights *weights, int way) {
  int32_t sum = 0;
  for (int filter = 0; filter < LINES_WAYS; filter++)
    for (int h = 0; h < LINES_ACTIVATIONS_POOLED_TENSOR_DIM_H; h++)
      for (int w = 0; w < LINES_ACTIVATIONS_POOLED_TENSOR_DIM_W; w++)
        sum += lines_activations_pooled_tensor_get(in, filter, h, w) *
               lines_weights_dense_tensor_get(&weights->dense, way, filter, h, w);
  return sum;
}

const network_scores *network_run(lines_activations *arena, const lines_weights *weights,
                                  const lines_frame *frame) {
  lines_load(lines_activations_member_image(arena), lines_centre_of_const(frame));

  lines_activations_enter(arena, LINES_ACTIVATIONS_STEP_CONVOLVE);
  convolve(lines_activations_member_edges(arena), lines_activations_member_image(arena), weights);

  lines_activations_enter(arena, LINES_ACTIVATIONS_STEP_POOL);
  pool(lines_activations_member_pooled(arena), lines_activations_member_edges(arena));

  lines_activations_enter(arena, LINES_ACTIVATIONS_STEP_CLASSIFY);
  network_scores *scores = lines_activations_member_scores(arena);
  for (int way = 0; way < LINES_WAYS; way++)
    lines_activations_scores_tensor_set(
        scores, way, score(lines_activations_member_pooled(arena), weights, way));

  lines_activations_leave(arena);
  return scores;
}
