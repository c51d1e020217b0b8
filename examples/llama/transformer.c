// Llama 2's forward pass, one function for each step of the arena in llama.shape.
#include "transformer.h"

#include <math.h>

#define NORM_EPSILON 1e-5f
#define ROTATION_BASE 10000.0f

static float dot(const llama_vector *a, const llama_vector *b) {
  float sum = 0;
  for (int i = 0; i < LLAMA_DIM; i++) sum += llama_vector_get(a, i) * llama_vector_get(b, i);
  return sum;
}

static float dot_wide(const llama_wide *a, const llama_wide *b) {
  float sum = 0;
  for (int i = 0; i < LLAMA_HIDDEN; i++) sum += llama_wide_get(a, i) * llama_wide_get(b, i);
  return sum;
}

static float dot_head(const llama_head *a, const llama_head *b) {
  float sum = 0;
  for (int i = 0; i < LLAMA_HEAD_DIM; i++) sum += llama_head_get(a, i) * llama_head_get(b, i);
  return sum;
}

// RMSNorm.
static void normalize(llama_vector *restrict normed, const llama_vector *x,
                      const llama_vector *gain) {
  const float scale = 1 / sqrtf(dot(x, x) / LLAMA_DIM + NORM_EPSILON);
  for (int i = 0; i < LLAMA_DIM; i++)
    llama_vector_set(normed, i, llama_vector_get(gain, i) * scale * llama_vector_get(x, i));
}

// The rotary position embedding.
static void rotate(llama_head *head, int position) {
  llama_points *points = llama_points_of(head);
  for (int p = 0; p < LLAMA_POINTS_DIM_POINT; p++) {
    const float angle = (float)position / powf(ROTATION_BASE, (float)p / LLAMA_POINTS_DIM_POINT);
    const float x = llama_points_get(points, p, 0), y = llama_points_get(points, p, 1);
    llama_points_set(points, p, 0, x * cosf(angle) - y * sinf(angle));
    llama_points_set(points, p, 1, x * sinf(angle) + y * cosf(angle));
  }
}

// Over positions 0 to `last`.
static void softmax(llama_scores *scores, int last) {
  float most = -INFINITY, sum = 0;
  for (int p = 0; p <= last; p++) most = fmaxf(most, llama_scores_get(scores, p));
  for (int p = 0; p <= last; p++) {
    llama_scores_set(scores, p, expf(llama_scores_get(scores, p) - most));
    sum += llama_scores_get(scores, p);
  }
  for (int p = 0; p <= last; p++) *llama_scores_at(scores, p) /= sum;
}

static void embed(llama_activations *arena, const llama_checkpoint *weights, int token) {
  llama_activations_enter(arena, LLAMA_ACTIVATIONS_STEP_EMBED);
  *llama_activations_member_x(arena) = *llama_table_row_of_const(&weights->embedding, token);
}

// Makes this position's query, and adds its key and value to the cache.
static void project(llama_activations *arena, const llama_checkpoint *weights, llama_cache *cache,
                    int layer, int position) {
  llama_activations_enter(arena, LLAMA_ACTIVATIONS_STEP_PROJECT);
  llama_vector *normed = llama_activations_member_normed(arena);
  llama_vector *query = llama_activations_member_query(arena);
  llama_history *keys = &cache->keys[layer], *values = &cache->values[layer];

  normalize(normed, llama_activations_member_x(arena), &weights->attention_norm[layer]);
  for (int i = 0; i < LLAMA_DIM; i++)
    llama_vector_set(query, i, dot(llama_square_row_of_const(&weights->query[layer], i), normed));
  for (int i = 0; i < LLAMA_KV_DIM; i++) {
    const float key = dot(llama_to_narrow_row_of_const(&weights->key[layer], i), normed);
    const float value = dot(llama_to_narrow_row_of_const(&weights->value[layer], i), normed);
    llama_history_set(keys, position, i, key);
    llama_history_set(values, position, i, value);
  }
  for (int group = 0; group < LLAMA_KV_HEADS; group++) {
    rotate(llama_past_head_of(keys, position, group), position);
    for (int member = 0; member < LLAMA_GROUP; member++)
      rotate(llama_query_head_of(query, group, member), position);
  }
}

static void attend_head(llama_head *restrict attended, llama_scores *restrict scores,
                        const llama_head *query, const llama_history *keys,
                        const llama_history *values, int group, int position) {
  for (int p = 0; p <= position; p++) {
    const llama_head *key = llama_past_head_of_const(keys, p, group);
    llama_scores_set(scores, p, dot_head(query, key) / sqrtf(LLAMA_HEAD_DIM));
  }
  softmax(scores, position);
  *attended = (llama_head){0};
  for (int p = 0; p <= position; p++) {
    const llama_head *value = llama_past_head_of_const(values, p, group);
    for (int i = 0; i < LLAMA_HEAD_DIM; i++)
      *llama_head_at(attended, i) += llama_scores_get(scores, p) * llama_head_get(value, i);
  }
}

// The query heads of a group all look at that group's keys and values.
static void attend(llama_activations *arena, const llama_cache *cache, int layer, int position) {
  llama_activations_enter(arena, LLAMA_ACTIVATIONS_STEP_ATTEND);
  const llama_vector *query = llama_activations_member_query(arena);
  llama_scores *scores = llama_activations_member_scores(arena);
  llama_vector *attended = llama_activations_member_attended(arena);

  for (int group = 0; group < LLAMA_KV_HEADS; group++)
    for (int member = 0; member < LLAMA_GROUP; member++)
      attend_head(llama_query_head_of(attended, group, member), scores,
                  llama_query_head_of_const(query, group, member), &cache->keys[layer],
                  &cache->values[layer], group, position);
}

static void mix(llama_activations *arena, const llama_checkpoint *weights, int layer) {
  llama_activations_enter(arena, LLAMA_ACTIVATIONS_STEP_MIX);
  const llama_vector *attended = llama_activations_member_attended(arena);
  llama_vector *x = llama_activations_member_x(arena);

  for (int i = 0; i < LLAMA_DIM; i++)
    *llama_vector_at(x, i) += dot(llama_square_row_of_const(&weights->output[layer], i), attended);
}

// SwiGLU.
static void expand(llama_activations *arena, const llama_checkpoint *weights, int layer) {
  llama_activations_enter(arena, LLAMA_ACTIVATIONS_STEP_EXPAND);
  llama_vector *normed = llama_activations_member_normed(arena);
  llama_wide *hidden = llama_activations_member_hidden(arena);

  normalize(normed, llama_activations_member_x(arena), &weights->feed_forward_norm[layer]);
  for (int i = 0; i < LLAMA_HIDDEN; i++) {
    const float gate = dot(llama_to_wide_row_of_const(&weights->gate[layer], i), normed);
    const float up = dot(llama_to_wide_row_of_const(&weights->up[layer], i), normed);
    llama_wide_set(hidden, i, gate / (1 + expf(-gate)) * up);
  }
}

static void contract(llama_activations *arena, const llama_checkpoint *weights, int layer) {
  llama_activations_enter(arena, LLAMA_ACTIVATIONS_STEP_CONTRACT);
  const llama_wide *hidden = llama_activations_member_hidden(arena);
  llama_vector *x = llama_activations_member_x(arena);

  for (int i = 0; i < LLAMA_DIM; i++) {
    const llama_wide *row = llama_from_wide_row_of_const(&weights->down[layer], i);
    *llama_vector_at(x, i) += dot_wide(row, hidden);
  }
}

static void classify(llama_activations *arena, const llama_checkpoint *weights) {
  llama_activations_enter(arena, LLAMA_ACTIVATIONS_STEP_CLASSIFY);
  llama_vector *normed = llama_activations_member_normed(arena);
  llama_logits *logits = llama_activations_member_logits(arena);
#if LLAMA_SHARED_CLASSIFIER
  const llama_table *classifier = &weights->embedding;
#else
  const llama_table *classifier = &weights->classifier[0];
#endif

  normalize(normed, llama_activations_member_x(arena), &weights->final_norm);
  for (int token = 0; token < LLAMA_VOCABULARY; token++)
    llama_logits_set(logits, token, dot(llama_table_row_of_const(classifier, token), normed));
}

const llama_logits *transformer_forward(const llama_checkpoint *weights, llama_cache *cache,
                                        llama_activations *arena, int token, int position) {
  embed(arena, weights, token);
  for (int layer = 0; layer < LLAMA_LAYERS; layer++) {
    project(arena, weights, cache, layer, position);
    attend(arena, cache, layer, position);
    mix(arena, weights, layer);
    expand(arena, weights, layer);
    contract(arena, weights, layer);
  }
  classify(arena, weights);
  llama_activations_leave(arena);
  return llama_activations_member_logits(arena);
}

int transformer_likeliest(const llama_logits *logits) {
  int best = 0;
  for (int token = 1; token < LLAMA_VOCABULARY; token++)
    if (llama_logits_get(logits, token) > llama_logits_get(logits, best)) best = token;
  return best;
}
