// The metadata gives the sizes, and gguf_weights_bind checks every tensor against them.
#include "model.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// The sizes that are left at 0 come from the tensors.
static bool read_sizes(gguf_sizes *sizes, checkpoint *file) {
  sizes->dim = checkpoint_integer(file, "llama.embedding_length");
  sizes->hidden = checkpoint_integer_or(file, "llama.feed_forward_length", 0);
  sizes->layers = checkpoint_integer_or(file, "llama.block_count", 0);
  sizes->heads = checkpoint_integer(file, "llama.attention.head_count");
  sizes->kv_heads = checkpoint_integer_or(file, "llama.attention.head_count_kv", sizes->heads);
  if (sizes->dim <= 0 || sizes->heads <= 0 || sizes->kv_heads <= 0 ||
      sizes->heads % sizes->kv_heads != 0)
    return checkpoint_fail(file, "its embedding length or its counts of heads are impossible");

  const int64_t even_share = sizes->dim / sizes->heads;
  sizes->head_dim = checkpoint_integer_or(file, "llama.attention.key_length", even_share);
  sizes->rotary_dim = checkpoint_integer_or(file, "llama.rope.dimension_count", sizes->head_dim);
  if (sizes->rotary_dim <= 0 || sizes->rotary_dim > sizes->head_dim || sizes->rotary_dim % 2 != 0)
    return checkpoint_fail(file, "its rotary dimensions are not an even part of a head");
  return !file->has_failed;
}

static bool read_constants(model *m, checkpoint *file) {
  m->longest_text = checkpoint_integer_or(file, "llama.context_length", INT64_MAX);
  m->epsilon = (float)checkpoint_real(file, "llama.attention.layer_norm_rms_epsilon");
  m->rotary_base = checkpoint_real_or(file, "llama.rope.freq_base", 10000);

  const shape_metadata scaling = checkpoint_string(file, "llama.rope.scaling.type");
  const double old_factor = checkpoint_real_or(file, "llama.rope.scale_linear", 1);
  const double factor = checkpoint_real_or(file, "llama.rope.scaling.factor", old_factor);
  const bool is_linear = scaling.length == 0 || string_is(scaling, "linear");
  if (!is_linear && !string_is(scaling, "none"))
    return checkpoint_fail(file, "its rotary scaling is not linear, the one kind that runs here");
  m->rotary_slowdown = is_linear && factor != 0 ? factor : 1;

  const bool are_possible = m->longest_text > 0 && m->epsilon >= 0 && m->rotary_base > 0 &&
                            m->rotary_slowdown > 0 && isfinite(m->epsilon);
  if (!are_possible)
    return checkpoint_fail(file, "its context length, epsilon or rotary constants are impossible");
  return !file->has_failed;
}

// These would change the result, so they cannot just be left out.
static bool refuse_additions(checkpoint *file) {
  if (checkpoint_integer_or(file, "llama.expert_count", 0) > 0)
    return checkpoint_fail(file, "it is a mixture of experts, which this program does not run");
  shape_weights_entry entry;
  for (size_t i = 0; shape_weights_at(file->files, i, &entry) == SHAPE_OK; i++) {
    const char *last_part = strrchr(entry.key, '.');
    if (last_part && strcmp(last_part, ".bias") == 0)
      return checkpoint_fail(file, "it has biases, which this program does not add");
  }
  return !file->has_failed;
}

bool model_load(model *m, checkpoint *file) {
  if (!string_is(checkpoint_string(file, "general.architecture"), "llama"))
    return checkpoint_fail(file, "its general.architecture is not llama");
  if (!refuse_additions(file) || !read_sizes(&m->sizes, file) || !read_constants(m, file) ||
      !checkpoint_check(file, gguf_weights_bind(&m->weights, &m->sizes, file->files)))
    return false;
  const shape_status status = gguf_stretch_bind(&m->stretch, &m->sizes, file->files);
  m->is_stretched = status == SHAPE_OK;
  return status == SHAPE_NOT_FOUND || checkpoint_check(file, status);
}

bool model_prepare(model *m, checkpoint *file, int64_t tokens) {
  // GGUF_SIZES may have fixed the context.
  if (m->sizes.context == 0) m->sizes.context = tokens;
  size_t cache_bytes = 0, activations_bytes = 0;
  shape_status status = gguf_cache_bytes(&cache_bytes, &m->sizes);
  if (!status) status = gguf_activations_bytes(&activations_bytes, &m->sizes);
  if (!status) {
    m->cache_memory = checkpoint_allocate(file, cache_bytes, 1);
    m->activations_memory = checkpoint_allocate(file, activations_bytes, 1);
    status = gguf_cache_init(&m->cache, m->cache_memory, cache_bytes, &m->sizes);
  }
  if (!status)
    status =
        gguf_activations_init(&m->activations, m->activations_memory, activations_bytes, &m->sizes);
  if (!status) return true;
  return checkpoint_fail(file, "there is no room for %lld tokens: %s", (long long)tokens,
                         shape_status_text(status));
}

void model_free(model *m) {
  free(m->cache_memory);
  free(m->activations_memory);
}
