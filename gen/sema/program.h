// The checked program: all that planners, emitters and `pack` see of a .shape file. Every name is
// resolved and every size is known to be in range. It lives in one pool.
#ifndef SHAPEC_SEMA_PROGRAM_H
#define SHAPEC_SEMA_PROGRAM_H

#include "sema/formula.h"
#include "support/diagnostics.h"
#include "support/map.h"

#include <shape/dtype.h>
#include <shape/layout.h>

typedef struct identity {
  const char *name;   // as a path in the language: weights.embed
  const char *c_name; // net_weights_embed_tensor
  const char *macro;  // NET_WEIGHTS_EMBED_TENSOR
  const char *doc;    // lines that end in '\n', still in the user's bytes; NULL if there are none
  location where;
} identity;

typedef struct axis {
  const char *name;
  const char *parameter; // a name for its index that is safe in C
  const char *doc;
  location where;
  formula extent, stride; // over the fields of the type's own handle; numbers if -D fixes them
  formula open_extent, open_stride; // the same as if there were no -D, which the checker goes by
  bool is_flipped;                  // the stride is negative, even if it is a run-time value
} axis;

// A field of a handle: a `?`, or an extent or stride that depends on an open constant.
typedef struct field {
  const char *name; // dim_n or stride_h
  int axis;
  bool is_stride;
  const formula *size; // what it equals, in open constants; NULL for a `?`
} field;

// from(4, 12): the shape that weight files have. Its count is the member's.
typedef struct file_shape {
  int rank;
  int64_t extent[SHAPE_MAX_RANK];
  const formula *open_extent; // in place of `extent`, if one depends on an open constant
} file_shape;

typedef struct member {
  const char *name;
  const char *c_name; // its field in the struct; in an arena, its function
  const char *doc;
  location where;
  const struct type *type; // of one element
  bool is_inline;          // the type was declared with it
  bool is_array;
  bool is_broken; // never in a program: it keeps one error from causing others
  int64_t count;  // 1 unless it is an array
  int64_t offset, bytes, align;
  int64_t own_align; // what its `align` or its owner's asks, without that of a nested model

  // NULL unless they depend on an open constant. `count` is then 1, and `offset` is not known.
  const formula *open_count, *open_offset;

  // In a model.
  const char *key;               // its name in weight files: the first written
  LIST(const char *) other_keys; // to try in order if the files lack that one
  const file_shape *from;        // NULL if the files have the member's own shape
  const char *raw;               // the format that the files must have, or NULL

  // In an arena.
  const char *offset_macro;
  int64_t room;         // the bytes that it takes in the plan, which alignment may round up
  int64_t kernel_align; // the most that a step asks of it; 0 if none does
  bool keep, is_state;
  const struct weight_reference *initial; // of state; NULL for zeros
  bool is_over;                           // it is another name for the bytes of
  size_t under;                           // the member with this index
  size_t family;   // the index of the member that owns its bytes: itself, unless it is over another
  bool is_scratch; // the arena made it for a kernel, and the header has no names for it
  const formula *scratch_values; // of its type's fields, if only the sizes tell them
  bool is_named_scratch;         // a step names it in `scratch(...)`
} member;

typedef enum {
  TYPE_TENSOR,
  TYPE_VIEW,
  TYPE_MODEL,
  TYPE_BLOB,
  TYPE_ARENA,
  TYPE_KERNEL // only holds a kernel's fields: see sema/kernel.h
} type_kind;

typedef struct type {
  type_kind kind;
  identity id;
  int64_t bytes, align;
  bool is_open;         // it depends on an open constant, even if -D has fixed that
  bool has_open_dtype;  // an element type in it is `?`; `dtype` is then u8
  bool has_open_count;  // an array in it has an open count
  uint64_t fingerprint; // of the layout and the keys; images store it

  // Tensors and views. In a handle, `layout`, `count`, `span` and `bytes`
  // take each run-time extent as 1 and each run-time stride as 0, and `axes` has the truth.
  shape_dtype dtype;
  shape_layout layout;
  axis axes[SHAPE_MAX_RANK];
  int64_t count, span;
  LIST(field) fields;                   // in the order written
  const shape_arrangement *arrangement; // NULL if the strides were given, and for views
  bool has_own_align;                   // as opposed to its element's

  // Models, blobs (`data` and `diff`) and arenas.
  LIST(member) members;
  // Those that take room, by offset; not for arenas. In an open model: those that may, in order.
  LIST(const member *) stored;
  LIST(const member *) leafy; // those with a tensor in them, even an empty one, in order
  map member_names;           // to the member
  int depth;                  // of nesting: 1 if all members are tensors
  int64_t leaf_count;         // tensors at any depth; anything past LIMIT_LEAVES is one past it
  size_t other_keys;          // the most that one of those tensors has beyond its first
  unsigned leaf_dtypes;       // bit 1 << dtype for each tensor that is not empty
  struct arena *arena;

  // A model that only `_bind` can make stores each fixed model as a struct of pointers to its
  // tensors: see sema/open_model.c.
  bool is_pointer_struct;
  LIST(const struct type *) new_pointer_structs; // those that it is the first to need, inner first
} type;

typedef struct arena_life {
  int first, last; // steps, both included
  bool is_input;   // it has a value before the first step
  bool is_result;  // its value is needed after the last

  // The plan may let a member be born in the bytes of one that dies in the same step.
  const member *replaces; // or NULL
  bool is_replaced;
} arena_life;

// A step's kernel may write `output` over `input`. Both are indices of members that own their
// bytes.
typedef struct arena_permit {
  int step;
  size_t output, input;
} arena_permit;

// What an arena has beyond its members.
typedef struct arena {
  LIST(identity) steps; // `macro` is the step's number
  arena_life *lives;    // by member
  int64_t member_align; // as declared: each member takes a multiple of it
  int64_t total;        // what the members would take side by side
  int64_t limit;        // INT64_MAX if there is none
  location limit_where;
  bool has_state;

  const struct step_call **calls; // by step; NULL for one that calls nothing
  bool can_run;                   // it has steps, and they all call something
  bool is_sealed;
  const type *weights;    // the model that its steps and its state name, or NULL,
  location weights_where; // and where they first do
  LIST(arena_permit) permits;

  // The planner sets these, the members' offsets, and the arena's bytes and fingerprint.
  int64_t lower_bound; // what the members take in the fullest step
  int fullest_step;
  bool smallest; // it is proven that no plan has fewer bytes

  // An open arena has no offsets or size. The planner sets only the order in which its members are
  // stacked at run time, in which each comes after the one that it lies over.
  const size_t *stacking;
} arena;

// The formulas of a view are over the fields of its source, the arguments of its `_of` and the open
// constants. They have numbers for all that -D fixes.

// A run-time index or length. A length has only its parameter.
typedef struct view_argument {
  const char *parameter;
  shape_layout layout; // before this step, for the blocks of
  int axis;
  formula stride; // 0 if the index never leaves the first group of blocks
} view_argument;

// What must hold at run time: by default, 0 <= value < limit.
typedef struct view_check {
  const char *axis_name;
  formula value, limit;
  bool is_exact;     // value == limit
  bool is_unbounded; // the limit is the largest ptrdiff_t
} view_check;

typedef struct view {
  const type *source;
  const char *recipe;            // frame.slice(h: 128..352), with constants worked out
  bool takes_sizes;              // a step names an open constant
  bool has_flip;                 // among its own steps
  bool checks_block;             // its elements are packed, and it may start inside a block
  formula offset;                // of the start, in elements, when every index is 0
  LIST(view_argument) arguments; // in the order written
  LIST(view_check) checks;       // each may rely on those before it
  LIST(binding) bindings;        // a value for each field of the result
} view;

// What an attribute of a conversion adds to its functions, after `src`.
typedef struct conversion_parameter {
  enum { PARAMETER_SCALE, PARAMETER_BIAS, PARAMETER_START, PARAMETER_FILL } kind;
  const char *name; // scale, bias, fill, or the axis of a start
  const char *c_name;
  bool is_array; // it has a float for each index that the source has on the scaled axis
} conversion_parameter;

// Axes are numbered as in `to`.
typedef struct conversion {
  const type *from, *to;
  int from_axis[SHAPE_MAX_RANK];                 // the same axis in `from`
  const struct declaration *from_view, *to_view; // if a side is named by a view, even a typed one
  const char *attributes; // " scale(c) pad(h: 140)", with constants worked out
  bool is_scaled;
  int scale_axis;                        // -1 unless each of its indices has a scale
  unsigned padded_axes;                  // a bit for each axis that `pad` names
  formula start[SHAPE_MAX_RANK];         // where the source lands: a constant or a parameter
  LIST(conversion_parameter) parameters; // in the order written
  // A start that names an open constant. Unless -D fixes it, `start` is a local with this value.
  const formula *open_start[SHAPE_MAX_RANK];
  bool takes_sizes; // there is such a start; the sizes come before the other parameters
  const struct convert_plan *plan; // the planner sets it
} conversion;

typedef enum {
  DECLARATION_CONST,
  DECLARATION_TYPE, // a tensor, model, blob or arena
  DECLARATION_VIEW,
  DECLARATION_CONVERT,
  DECLARATION_KERNEL,
  DECLARATION_BROKEN // never in a program: it keeps one error from causing others
} declaration_kind;

typedef struct declaration {
  declaration_kind kind;
  identity id;
  const struct program *file;
  int64_t value;             // const; of an open one, only if it is fixed
  const open_constant *open; // const; NULL for a plain number
  const type *type;          // for a typed view, the existing type
  const view *view;
  conversion *conversion;
  struct kernel *kernel;
  struct declaration *namesake; // one of the same name in another file
} declaration;

// The struct that gives the open constants their values at run time.
typedef struct open_sizes {
  identity id;
  const struct program *file;       // which declares them all
  LIST(const declaration *) fields; // in order
  // That file's derived constants that -D fixes without fixing all that they follow from.
  LIST(const open_constant *) constraints;
} open_sizes;

typedef struct import {
  const char *path; // as written
  struct program *file;
} import;

// An optional name in the header of an imported file, which a declaration of this file also has.
typedef struct displaced_name {
  const char *name;
  bool is_macro;
} displaced_name;

typedef struct program {
  size_t number; // among the files of this run
  const char *path;
  const char *prefix;
  LIST(import) imports;
  open_sizes *sizes; // its own or an import's; NULL if it sees no open constant
  LIST(const declaration *) declarations; // its own, in order
  LIST(const struct program *) visible;   // itself and what it imports, at any depth
  bool has_packed_types;                  // among its own tensors and views

  // What the planner completes.
  LIST(type *) arenas;
  LIST(conversion *) conversions;
  const char *guard; // the header's include guard, which names its layouts by their hash

  // Only for the file that was asked for, and not for its imports.
  map withheld_names; // optional names that its header leaves out
  LIST(displaced_name) displaced_names;
  map bare_names; // the C names of types and views that only sealed arenas use
} program;

// -D NAME=VALUE
typedef struct definition {
  const char *name;
  int64_t value;
  bool used; // set once a constant of that name is met
} definition;

typedef struct program_options {
  LIST(const char *) import_dirs;
  LIST(definition) definitions;
} program_options;

// NULL after errors, which go to `report`. Emitters need program_plan to have run too.
program *program_check(pool *memory, const source *file, program_options *options,
                       diagnostics *report);

// A declaration of the file or of its imports, or NULL.
const declaration *program_find(const program *file, const char *name);

// Whether the header may define this optional name: see sema/generated_names.h.
bool program_grants(const program *file, const char *c_name);

// Whether it declares a type, unlike a constant, a conversion or a typed view.
bool declaration_owns_type(const declaration *d);

bool type_has_axes(const type *t);  // a tensor or a view
bool type_is_handle(const type *t); // something in it is given at run time
// Whether the sizes alone say where all of it lies. Otherwise only `_bind` can make such a model.
bool type_can_be_placed(const type *t);
bool type_is_flipped(const type *t);
bool type_is_empty(const type *t); // whatever its `?` are
const char *type_kind_name(const type *t);

// Whether only `_run` touches this member of an arena, so that it has no function.
bool arena_hides_member(const type *t, size_t index);

bool conversion_pads(const conversion *k, int axis_index);
bool conversion_returns_status(const conversion *k); // because a side or a start is not fixed

// -1 if it has none of that name.
int axes_find(const axis *axes, int rank, const char *name);

#endif
