// The file that is being written: its types, conversions, weights, members and steps. Equal
// declarations are shared. Members are still renamed at the end, so text is made only then.
#ifndef SHAPEC_IMPORT_KERNELS_DRAFT_H
#define SHAPEC_IMPORT_KERNELS_DRAFT_H

#include "import/kernels/placement.h"
#include "import/writer.h"

typedef struct draft_member {
  const char *name, *type;
  const char *comment;         // or NULL
  struct draft_member *family; // the one that owns its bytes, which may be itself
  bool is_input, is_output, is_state;
  const char *start; // the weight that state starts as, or NULL

  // Of the one that owns the bytes.
  LIST(struct draft_member *) aliases;
  bool is_named; // by a step, under any of its names
} draft_member;

typedef LIST(draft_member *) draft_members;

typedef struct draft_step {
  const char *name, *callee;
  LIST(const char *) arguments; // as in "stride_h: 2"
  draft_members reads, writes;
} draft_step;

// The weights of one step, which are a model of their own.
typedef struct weight_group {
  const char *name, *key;
  const char *model_words; // what to call that model
  import_lines members;
} weight_group;

typedef struct draft {
  import_writer writer;
  pool *memory;
  LIST(const char *) tensors; // their names
  text conversions;
  LIST(weight_group *) groups;
  draft_members members;
  LIST(draft_step *) steps;

  // Each of these leads from what something is to its name, or to the group.
  map tensor_names, conversion_names, groups_by_key, weight_paths;
  map tensor_bodies, used_tensors; // by name
  size_t conversion_count;
} draft;

// The name of a tensor type with that placement, whose axes all have names.
const char *draft_tensor(draft *d, const placement *place, axis_listing listing);

// A conversion between two types or views of them, such as "a.slice(h: 1..3)" and "b". `attributes`
// is empty, or begins with a space.
const char *draft_conversion(draft *d, const char *attributes, const char *from, const char *to);

// The path of a weight that `pack` finds as STEP.FIELD. `kind` is the step's operator. A constant
// that has been added with the same placement is not added again.
const char *draft_weight(draft *d, const char *kind, const char *step, const char *field_name,
                         const net_tensor *constant, const placement *place);
// Adds the weights `scale` and `zero_point` of an input or an output.
void draft_quantisation(draft *d, const char *edge, int64_t count);

// Takes a member's name, which is `words` if that is free.
const char *draft_member_name(draft *d, const char *words);
// `name` has been taken.
draft_member *draft_add_member(draft *d, const char *name, const placement *place);
draft_member *draft_add_alias(draft *d, draft_member *family, const char *name,
                              const placement *place);
// The member of the family that has the placement's type. One is added if there is none.
draft_member *draft_member_as(draft *d, draft_member *family, const char *words,
                              const placement *place);

// Appends a step. The conversions that it needs must have been added before.
void draft_add_step(draft *d, const char *words, const draft_step *step);

// Writes all the declarations into `d->writer`.
void draft_write(draft *d);

#endif
