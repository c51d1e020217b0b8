// What the parts of `_bind` share. bind.c tells how they work together. A function that fails has
// made its cause the thread's error.
#ifndef SHAPE_WEIGHTS_BINDER_H
#define SHAPE_WEIGHTS_BINDER_H

#include "bind_keys.h"

typedef struct binder {
  const shape_weights *files;
  const shape_bind_sizes *sizes_table;
  int64_t *sizes, *trial_sizes;
  key_text *key;
  chain scratch; // is freed at the end
  chain arrays;  // is the catalog's after a success
} binder;

static inline const shape_bind_shape *shape_in_files(const shape_bind_member *member) {
  return member->from ? member->from : &member->tensor->shape;
}

static inline bool is_ggml(const stored_tensor *stored) {
  return stored->shard->format == FILE_GGUF;
}

SHAPE_BEGIN_PRIVATE

// bind_sizes.c

// Fills in the sizes, and sees that the files have every key that the model then needs.
shape_status shape_binder_settle_sizes(binder *b, const shape_bind_model *model);

// `path` is a WHOLE_ARRAY, or a member that is no array and so counts 1.
shape_status shape_binder_count(binder *b, const bind_path *path, int64_t *count);

// As in " (dim = 64, heads = 8)"; empty if there are no sizes.
message shape_binder_list_sizes(const binder *b);

// `path` is the member that they do not suit.
shape_status shape_binder_fail_on_sizes(binder *b, shape_status status, const bind_path *path);

// bind_tensor.c

// The stored tensor's shape, in the elements that the member has.
format_shape shape_binder_offered_shape(const shape_bind_tensor *wanted,
                                        const stored_tensor *stored);

// Whether the member can use the tensor as it lies. Gives the element type that it will have.
shape_status shape_binder_check_tensor(binder *b, const bind_path *path,
                                       const stored_tensor *stored, shape_dtype *dtype);

SHAPE_END_PRIVATE

#endif
