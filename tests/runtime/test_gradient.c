// The gradients of examples/train, against central differences of its loss.
#include "support.h"

#include "network.h"

#include <math.h>

enum { BATCH = 3, MOST_SAMPLES = 150 };

static net_params params, scratch;
static net_pictures pictures;
static net_labels labels;

static int make_batch(__attribute__((unused)) void **state) {
  static uint8_t pixels[BATCH * NET_PICTURE_BYTES], truths[BATCH] = {7, 0, 3};
  uint64_t seed = random_seed(5);
  for (size_t i = 0; i < sizeof pixels; i++) pixels[i] = (uint8_t)random_next(&seed);
  // Pictures have blank margins, where all of a pooled square is equal.
  memset(pixels, 0, NET_PICTURE_BYTES / 2);
  assert_ok(net_pictures_init(&pictures, pixels, sizeof pixels, BATCH));
  assert_ok(net_labels_init(&labels, truths, sizeof truths, BATCH));
  network_init(&params.data, &seed);
  // At exactly 0 the ReLU has no derivative.
  for (int c = 0; c < NET_FILTERS; c++)
    net_biases_set(&params.data.filter_bias, c, c % 2 ? 0.1F : -0.1F);
  assert_true(network_learn(&params, &pictures, &labels) > 0);
  net_params_copy(&scratch, &params, false);
  return 0;
}

static double slope_at(float *weight) {
  const float old = *weight, above = old + 1e-3F, below = old - 1e-3F;
  *weight = above;
  double rise = network_learn(&scratch, &pictures, &labels);
  *weight = below;
  rise -= network_learn(&scratch, &pictures, &labels);
  *weight = old;
  return rise / (above - below);
}

// Rounding and the kinks of ReLU and pooling blur single slopes, so a member is judged as a whole.
static void assert_gradient(float *weights, const float *diff, int count) {
  double error = 0, size = 0;
  for (int i = 0; i < count; i += count / MOST_SAMPLES | 1) {
    error = hypot(error, slope_at(&weights[i]) - diff[i]);
    size = hypot(size, diff[i]);
  }
  assert_true(size > 0.1);
  assert_true(error < 0.01 * size);
}

TEST(filters) {
  assert_gradient(scratch.data.filters.data, params.diff.filters.data, NET_FILTERS_COUNT);
}

TEST(filter_bias) {
  assert_gradient(scratch.data.filter_bias.data, params.diff.filter_bias.data, NET_BIASES_COUNT);
}

TEST(dense) {
  assert_gradient(scratch.data.dense.data, params.diff.dense.data, NET_DENSE_COUNT);
}

TEST(dense_bias) {
  assert_gradient(scratch.data.dense_bias.data, params.diff.dense_bias.data, NET_SCORES_COUNT);
}

TEST(the_generated_blob_is_lent_without_a_copy) {
  shape_blob all = net_params_generic(&scratch);
  assert_ptr_equal(all.data, &scratch.data);
  assert_ptr_equal(all.diff, &scratch.diff);
  assert_int_equal(all.count, NET_WEIGHTS_BYTES / sizeof(float));
  shape_blob_fill(&all, SHAPE_BLOB_DIFF, 2);
  assert_true(net_scores_get(&scratch.diff.dense_bias, NET_CLASSES - 1) == 2);
  shape_blob_free(&all);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(filters),
      cmocka_unit_test(filter_bias),
      cmocka_unit_test(dense),
      cmocka_unit_test(dense_bias),
      cmocka_unit_test(the_generated_blob_is_lent_without_a_copy),
  };
  return cmocka_run_group_tests(tests, make_batch, NULL);
}
