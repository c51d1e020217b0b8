// Where a network's activations lie. An activation is *held* by the member that its writer fills,
// in the writer's placement. A reader that wants another placement gets a copy, which later readers
// share. A reshaped or transposed tensor is held by whatever holds its source.
#ifndef SHAPEC_IMPORT_KERNELS_STORAGE_H
#define SHAPEC_IMPORT_KERNELS_STORAGE_H

#include "import/kernels/draft.h"

typedef struct holding {
  draft_member *family;
  placement place; // of the tensor in that member's bytes; some axes may lack names
} holding;

typedef struct tensor_storage {
  LIST(holding) holdings;
  placement *wish; // how its first reader wants it, or NULL
} tensor_storage;

typedef struct storage {
  draft *file;
  tensor_storage *tensors; // by the index of a tensor
  size_t copy_count;
} storage;

// Records how a reader will want the tensor, unless an earlier one has. Where no kernel writes the
// tensor, that is how it will be placed.
void storage_wish(storage *s, const net_tensor *tensor, const placement *place);

// Adds a member that holds the tensor, for a step to write. `name` has been taken.
holding storage_add(storage *s, const net_tensor *tensor, const char *name, placement place);

// Lets a holding that exists already hold the tensor too.
void storage_share(storage *s, const net_tensor *tensor, holding held);

// These two take an activation that has been written, and may add the step that copies it.

// A holding that costs no copy, if there can be one.
holding storage_find(storage *s, const net_tensor *tensor);
// One with this placement, and with its axis names if it has them all.
holding storage_obtain(storage *s, const net_tensor *tensor, const placement *wanted);

// The member of the holding's family that has its type. `words` name it if it must be added.
draft_member *storage_member(storage *s, holding *held, const char *words);

// What a conversion reads: a member or a weight, with the placement that its type has.
typedef struct copy_source {
  draft_member *member;
  const char *weight; // if there is no member
  placement place;
} copy_source;

copy_source storage_source(storage *s, holding held, const char *words);

// Adds the step that copies a piece of the source into its place in the target. With a `fill`,
// which may be NULL, it writes that everywhere else. Unless the piece is the whole of both, neither
// may have blocks.
void storage_copy(storage *s, const copy_source *source, const net_piece *piece,
                  const holding *target, const char *fill, const char *words);

#endif
