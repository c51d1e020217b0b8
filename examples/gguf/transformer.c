// Llama's forward pass, in f32. A weight may have any element type: a few of its rows are decoded
// just before they are used, so no weight is ever held in memory as f32.
#include "transformer.h"

#include <math.h>

// With several sums at once, the compiler can use vectors.
static float dot(const gguf_run *a, const gguf_run *b) {
  enum { LANES = 16 };
  float lanes[LANES] = {0}, sum = 0;
  ptrdiff_t i = 0;
  for (; i + LANES <= gguf_run_dim_i(a); i += LANES)
    for (int lane = 0; lane < LANES; lane++)
      lanes[lane] += gguf_run_get(a, i + lane) * gguf_run_get(b, i + lane);
  for (; i < gguf_run_dim_i(a); i++) sum += gguf_run_get(a, i) * gguf_run_get(b, i);
  for (int lane = 0; lane < LANES; lane++) sum += lanes[lane];
  return sum;
}

// These two decode into the same memory. Binding has checked all that could make them fail.
static gguf_run decode_row(model *m, gguf_row row) {
  const gguf_run values = gguf_decoded_run_of(&m->activations.decoded, 0, gguf_row_dim_i(&row));
  gguf_decode_row(&values, &row);
  return values;
}

static gguf_decoded_band decode_band(model *m, gguf_band band) {
  const ptrdiff_t rows = gguf_band_dim_out(&band), length = gguf_band_dim_i(&band);
  const gguf_run room = gguf_decoded_run_of(&m->activations.decoded, 0, rows * length);
  const gguf_decoded_band values = gguf_decoded_band_of(&room, rows, length);
  gguf_decode_band(&values, &band);
  return values;
}

static void multiply(model *m, gguf_run product, gguf_matrix matrix, gguf_run vector) {
  for (ptrdiff_t first = 0; first < gguf_matrix_dim_out(&matrix); first += GGUF_BAND) {
    const ptrdiff_t left = gguf_matrix_dim_out(&matrix) - first;
    const ptrdiff_t rows = left < GGUF_BAND ? left : GGUF_BAND;
    const gguf_decoded_band band = decode_band(m, gguf_band_of(&matrix, first, rows));
    for (ptrdiff_t out = 0; out < rows; out++) {
      const gguf_run row = gguf_decoded_row_of(&band, out);
      gguf_run_set(&product, first + out, dot(&row, &vector));
    }
  }
}

// RMSNorm of `x`.
static gguf_run normalize(model *m, const gguf_gain *gain) {
  const gguf_run x = gguf_vector_run_of(&m->activations.x);
  const gguf_run normed = gguf_vector_run_of(&m->activations.normed);
  const gguf_run gains = decode_row(m, gguf_gain_row_of(gain));
  const float scale = 1 / sqrtf(dot(&x, &x) / (float)gguf_run_dim_i(&x) + m->epsilon);
  for (ptrdiff_t i = 0; i < gguf_run_dim_i(&x); i++)
    gguf_run_set(&normed, i, gguf_run_get(&gains, i) * scale * gguf_run_get(&x, i));
  return normed;
}

// Adds a product to `x`.
static void add_product(model *m, gguf_matrix matrix, gguf_run vector) {
  const gguf_vector *x = &m->activations.x, *change = &m->activations.change;
  multiply(m, gguf_vector_run_of(change), matrix, vector);
  for (ptrdiff_t i = 0; i < gguf_vector_dim_i(x); i++)
    *gguf_vector_at(x, i) += gguf_vector_get(change, i);
}

// The rotary position embedding.
static void rotate(const model *m, gguf_head head, ptrdiff_t position) {
  const gguf_points points = gguf_points_of(&head, &m->sizes);
  const ptrdiff_t count = gguf_points_dim_point(&points);
  for (ptrdiff_t p = 0; p < count; p++) {
    double slowdown = m->rotary_slowdown * pow(m->rotary_base, (double)p / (double)count);
    if (m->is_stretched) slowdown *= gguf_stretch_factors_tensor_get(&m->stretch.factors, p);
    const double angle = (double)position / slowdown;
    const float cosine = (float)cos(angle), sine = (float)sin(angle);
    const float x = gguf_points_get(&points, p, 0), y = gguf_points_get(&points, p, 1);
    gguf_points_set(&points, p, 0, x * cosine - y * sine);
    gguf_points_set(&points, p, 1, x * sine + y * cosine);
  }
}

// Makes this position's query, and adds its key and value to the cache.
static void project(model *m, ptrdiff_t layer, ptrdiff_t position) {
  const gguf_layer *weights = &m->weights.layers[layer];
  const gguf_run normed = normalize(m, &weights->attention_norm);
  multiply(m, gguf_queries_run_of(&m->activations.query), gguf_to_query_matrix_of(&weights->query),
           normed);
  multiply(m, gguf_history_run_of(&m->cache.keys, layer, position),
           gguf_to_kv_matrix_of(&weights->key), normed);
  multiply(m, gguf_history_run_of(&m->cache.values, layer, position),
           gguf_to_kv_matrix_of(&weights->value), normed);
}

// Over positions 0 to `last`.
static void softmax(const gguf_scores *scores, ptrdiff_t last) {
  float most = -INFINITY, sum = 0;
  for (ptrdiff_t p = 0; p <= last; p++) most = fmaxf(most, gguf_scores_get(scores, p));
  for (ptrdiff_t p = 0; p <= last; p++) {
    gguf_scores_set(scores, p, expf(gguf_scores_get(scores, p) - most));
    sum += gguf_scores_get(scores, p);
  }
  for (ptrdiff_t p = 0; p <= last; p++) *gguf_scores_at(scores, p) /= sum;
}

// Gives a query's score for each position so far.
static void score(model *m, gguf_head query, ptrdiff_t layer, ptrdiff_t position, ptrdiff_t group) {
  const gguf_run query_run = gguf_head_run_of(&query);
  const float scale = 1 / sqrtf((float)gguf_head_dim_i(&query));
  for (ptrdiff_t p = 0; p <= position; p++) {
    const gguf_head key = gguf_past_head_of(&m->cache.keys, &m->sizes, layer, p, group);
    const gguf_run key_run = gguf_head_run_of(&key);
    gguf_scores_set(&m->activations.scores, p, dot(&query_run, &key_run) * scale);
  }
  softmax(&m->activations.scores, position);
}

// Sums the values so far, each by its score.
static void gather(model *m, gguf_head sum, ptrdiff_t layer, ptrdiff_t position, ptrdiff_t group) {
  for (ptrdiff_t i = 0; i < gguf_head_dim_i(&sum); i++) gguf_head_set(&sum, i, 0);
  for (ptrdiff_t p = 0; p <= position; p++) {
    const gguf_head value = gguf_past_head_of(&m->cache.values, &m->sizes, layer, p, group);
    const float share = gguf_scores_get(&m->activations.scores, p);
    for (ptrdiff_t i = 0; i < gguf_head_dim_i(&sum); i++)
      *gguf_head_at(&sum, i) += share * gguf_head_get(&value, i);
  }
}

// The query heads of a group all look at that group's keys and values.
static void attend(model *m, ptrdiff_t layer, ptrdiff_t position) {
  const gguf_sizes *sizes = &m->sizes;
  const gguf_queries *attended = &m->activations.attended;
  for (ptrdiff_t group = 0; group < sizes->kv_heads; group++) {
    rotate(m, gguf_past_head_of(&m->cache.keys, sizes, layer, position, group), position);
    for (ptrdiff_t member = 0; member < sizes->heads / sizes->kv_heads; member++) {
      const gguf_head query = gguf_query_head_of(&m->activations.query, sizes, group, member);
      rotate(m, query, position);
      score(m, query, layer, position, group);
      gather(m, gguf_query_head_of(attended, sizes, group, member), layer, position, group);
    }
  }
  add_product(m, gguf_from_query_matrix_of(&m->weights.layers[layer].output),
              gguf_queries_run_of(attended));
}

// SwiGLU.
static void feed_forward(model *m, const gguf_layer *weights) {
  const gguf_run normed = normalize(m, &weights->feed_forward_norm);
  const gguf_run gate = gguf_wide_run_of(&m->activations.gate);
  const gguf_run up = gguf_wide_run_of(&m->activations.up);
  multiply(m, gate, gguf_to_wide_matrix_of(&weights->gate), normed);
  multiply(m, up, gguf_to_wide_matrix_of(&weights->up), normed);
  for (ptrdiff_t i = 0; i < gguf_run_dim_i(&up); i++) {
    const float opening = gguf_run_get(&gate, i);
    *gguf_run_at(&up, i) *= opening / (1 + expf(-opening));
  }
  add_product(m, gguf_from_wide_matrix_of(&weights->down), up);
}

static void embed(model *m, int32_t token) {
  const gguf_matrix table = gguf_table_matrix_of(&m->weights.embedding);
  const gguf_row row = gguf_matrix_row_of(&table, token);
  const gguf_run x = gguf_vector_run_of(&m->activations.x);
  gguf_decode_row(&x, &row);
}

void transformer_read(model *m, int32_t token, ptrdiff_t position) {
  embed(m, token);
  for (ptrdiff_t layer = 0; layer < m->sizes.layers; layer++) {
    project(m, layer, position);
    attend(m, layer, position);
    feed_forward(m, &m->weights.layers[layer]);
  }
}

int32_t transformer_likeliest(model *m) {
  const gguf_run logits = gguf_logits_run_of(&m->activations.logits);
  const gguf_run normed = normalize(m, &m->weights.final_norm);
  multiply(m, logits, gguf_table_matrix_of(&m->weights.classifier), normed);
  ptrdiff_t best = 0;
  for (ptrdiff_t token = 1; token < gguf_run_dim_i(&logits); token++)
    if (gguf_run_get(&logits, token) > gguf_run_get(&logits, best)) best = token;
  return (int32_t)best;
}
