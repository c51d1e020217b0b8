// The layers, each with its backward pass. An argument named `x_diff` is the gradient of the loss
// with respect to `x`.
#include "network.h"

#include "random.h"

#include <math.h>

static void normalize(net_input *restrict input, const net_picture *restrict picture) {
  for (ptrdiff_t h = 0; h < NET_SIDE; h++)
    for (ptrdiff_t w = 0; w < NET_SIDE; w++)
      net_input_set(input, h, w, (float)net_picture_get(picture, h, w) / 255);
}

static void convolve(net_maps *restrict maps, const net_input *restrict input,
                     const net_weights *restrict weights) {
  for (ptrdiff_t y = 0; y < NET_MAP_SIDE; y++)
    for (ptrdiff_t x = 0; x < NET_MAP_SIDE; x++) {
      const net_patch *patch = net_patch_of_const(input, y, x);
      for (ptrdiff_t c = 0; c < NET_FILTERS; c++) {
        float sum = net_biases_get(&weights->filter_bias, c);
        for (ptrdiff_t h = 0; h < NET_KERNEL; h++)
          for (ptrdiff_t w = 0; w < NET_KERNEL; w++)
            sum += net_patch_get(patch, h, w) * net_filters_get(&weights->filters, c, h, w);
        net_maps_set(maps, y, x, c, sum);
      }
    }
}

static void convolve_back(net_weights *restrict weights_diff, const net_input *restrict input,
                          const net_maps *restrict maps_diff) {
  for (ptrdiff_t y = 0; y < NET_MAP_SIDE; y++)
    for (ptrdiff_t x = 0; x < NET_MAP_SIDE; x++) {
      const net_patch *patch = net_patch_of_const(input, y, x);
      for (ptrdiff_t c = 0; c < NET_FILTERS; c++) {
        float diff = net_maps_get(maps_diff, y, x, c);
        *net_biases_at(&weights_diff->filter_bias, c) += diff;
        for (ptrdiff_t h = 0; h < NET_KERNEL; h++)
          for (ptrdiff_t w = 0; w < NET_KERNEL; w++)
            *net_filters_at(&weights_diff->filters, c, h, w) += diff * net_patch_get(patch, h, w);
      }
    }
}

// Starting each maximum from 0 is the ReLU.
static void pool(net_pooled *restrict pooled, const net_squares *restrict squares) {
  for (ptrdiff_t y = 0; y < NET_POOLED_SIDE; y++)
    for (ptrdiff_t x = 0; x < NET_POOLED_SIDE; x++)
      for (ptrdiff_t c = 0; c < NET_FILTERS; c++) {
        float largest = 0;
        for (ptrdiff_t dy = 0; dy < NET_POOL; dy++)
          for (ptrdiff_t dx = 0; dx < NET_POOL; dx++) {
            float value = net_squares_get(squares, y, dy, x, dx, c);
            largest = value > largest ? value : largest;
          }
        net_pooled_set(pooled, y, x, c, largest);
      }
}

// The gradient goes to the first element of a square that has the largest value.
static void pool_back(net_squares *restrict squares_diff, const net_squares *restrict squares,
                      const net_pooled *restrict pooled, const net_pooled *restrict pooled_diff) {
  for (ptrdiff_t y = 0; y < NET_POOLED_SIDE; y++)
    for (ptrdiff_t x = 0; x < NET_POOLED_SIDE; x++)
      for (ptrdiff_t c = 0; c < NET_FILTERS; c++) {
        float largest = net_pooled_get(pooled, y, x, c);
        float left = net_pooled_get(pooled_diff, y, x, c);
        if (largest == 0) left = 0;
        for (ptrdiff_t dy = 0; dy < NET_POOL; dy++)
          for (ptrdiff_t dx = 0; dx < NET_POOL; dx++) {
            float taken = net_squares_get(squares, y, dy, x, dx, c) == largest ? left : 0;
            net_squares_set(squares_diff, y, dy, x, dx, c, taken);
            left -= taken;
          }
      }
}

static void score(net_scores *restrict scores, const net_features *restrict features,
                  const net_weights *restrict weights) {
  *scores = weights->dense_bias;
  for (ptrdiff_t f = 0; f < NET_FEATURES_COUNT; f++)
    for (ptrdiff_t label = 0; label < NET_CLASSES; label++)
      *net_scores_at(scores, label) +=
          net_features_get(features, f) * net_dense_get(&weights->dense, label, f);
}

static void score_back(net_params *restrict params, net_features *restrict features_diff,
                       const net_features *restrict features,
                       const net_scores *restrict scores_diff) {
  for (ptrdiff_t label = 0; label < NET_CLASSES; label++)
    *net_scores_at(&params->diff.dense_bias, label) += net_scores_get(scores_diff, label);
  for (ptrdiff_t f = 0; f < NET_FEATURES_COUNT; f++) {
    float sum = 0;
    for (ptrdiff_t label = 0; label < NET_CLASSES; label++) {
      float diff = net_scores_get(scores_diff, label);
      *net_dense_at(&params->diff.dense, label, f) += diff * net_features_get(features, f);
      sum += diff * net_dense_get(&params->data.dense, label, f);
    }
    net_features_set(features_diff, f, sum);
  }
}

static ptrdiff_t likeliest(const net_scores *scores) {
  ptrdiff_t best = 0;
  for (ptrdiff_t label = 0; label < NET_CLASSES; label++)
    if (net_scores_get(scores, label) > net_scores_get(scores, best)) best = label;
  return best;
}

// The cross-entropy of the softmax, times `share`.
static double loss(net_scores *restrict scores_diff, const net_scores *restrict scores,
                   ptrdiff_t truth, double share) {
  double top = net_scores_get(scores, likeliest(scores)), sum = 0;
  for (ptrdiff_t label = 0; label < NET_CLASSES; label++)
    sum += exp(net_scores_get(scores, label) - top);
  for (ptrdiff_t label = 0; label < NET_CLASSES; label++) {
    double chance = exp(net_scores_get(scores, label) - top) / sum;
    net_scores_set(scores_diff, label, (float)(share * (chance - (label == truth))));
  }
  return share * (log(sum) + top - net_scores_get(scores, truth));
}

static void forward(net_activations *a, const net_weights *weights, const net_picture *picture) {
  normalize(&a->input, picture);
  convolve(&a->maps, &a->input, weights);
  pool(&a->pooled, net_squares_of_const(&a->maps));
  score(&a->scores, net_features_of_const(&a->pooled), weights);
}

static void backward(net_params *params, const net_activations *a, net_activations *diff) {
  score_back(params, net_features_of(&diff->pooled), net_features_of_const(&a->pooled),
             &diff->scores);
  pool_back(net_squares_of(&diff->maps), net_squares_of_const(&a->maps), &a->pooled, &diff->pooled);
  convolve_back(&params->diff, &a->input, &diff->maps);
}

// Uniform, with a variance of 2 / `inputs`.
static float random_weight(uint64_t *seed, int inputs) {
  return (float)((2 * random_fraction(seed) - 1) * sqrt(6.0 / inputs));
}

void network_init(net_weights *weights, uint64_t *seed) {
  *weights = (net_weights){0};
  for (ptrdiff_t c = 0; c < NET_FILTERS; c++)
    for (ptrdiff_t h = 0; h < NET_KERNEL; h++)
      for (ptrdiff_t w = 0; w < NET_KERNEL; w++)
        net_filters_set(&weights->filters, c, h, w, random_weight(seed, NET_PATCH_COUNT));
  for (ptrdiff_t label = 0; label < NET_CLASSES; label++)
    for (ptrdiff_t f = 0; f < NET_FEATURES_COUNT; f++)
      net_dense_set(&weights->dense, label, f, random_weight(seed, NET_FEATURES_COUNT));
}

ptrdiff_t network_classify(const net_weights *weights, const net_picture *picture) {
  net_activations activations;
  forward(&activations, weights, picture);
  return likeliest(&activations.scores);
}

double network_learn(net_params *params, const net_pictures *pictures, const net_labels *labels) {
  net_work work;
  double mean = 0, share = 1.0 / (double)pictures->dim_n;
  for (ptrdiff_t n = 0; n < pictures->dim_n; n++) {
    forward(&work.data, &params->data, net_nth_of_const(pictures, n));
    mean += loss(&work.diff.scores, &work.data.scores, net_labels_get(labels, n), share);
    backward(params, &work.data, &work.diff);
  }
  return mean;
}
