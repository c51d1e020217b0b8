// The keys of a member that `_bind` has come to. A key is the members' own keys and indices, from
// the outermost in, joined by dots: blk.3.attn_q.weight. Where members list several keys, every
// combination is a choice, and the innermost member's changes fastest.
#ifndef SHAPE_WEIGHTS_BIND_KEYS_H
#define SHAPE_WEIGHTS_BIND_KEYS_H

#include "catalog.h"

#include <shape/detail/bind.h>

// As an index: the array itself.
#define WHOLE_ARRAY (-1)

// A member, and the way to it from the model.
typedef struct bind_path {
  const shape_bind_member *member;
  int64_t index; // if it is an array
  const struct bind_path *outer;
} bind_path;

// Has room for a byte more than any key of a file, so one that is cut to fit matches none.
typedef struct key_text {
  size_t length;
  char text[FORMAT_MAX_NAME_BYTES + 2];
} key_text;

static inline bool member_is_array(const shape_bind_member *member) {
  return member->storage == SHAPE_BIND_ARRAY || member->storage == SHAPE_BIND_POINTER;
}

SHAPE_BEGIN_PRIVATE

size_t shape_key_choices(const bind_path *path);
const char *shape_key_write(key_text *room, const bind_path *path, size_t choice);

// The tensor of the first choice that the files have, or NULL.
stored_tensor *shape_key_find(key_text *room, const shape_weights *files, const bind_path *path);

// For a WHOLE_ARRAY: the tensor with the highest index, under the first choice that the files have,
// and the count that it implies. NULL and 0 if there is none.
const stored_tensor *shape_key_count(key_text *room, const shape_weights *files,
                                     const bind_path *path, int64_t *count);

SHAPE_END_PRIVATE

#endif
