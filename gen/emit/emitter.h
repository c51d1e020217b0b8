// What the writers of a header share. Each kind of declaration has a C file here, which works out
// words, and a template in gen/templates, which it includes as functions.
#ifndef SHAPEC_EMIT_EMITTER_H
#define SHAPEC_EMIT_EMITTER_H

#include "emit/emit.h"

typedef struct emitter {
  text *out;
  pool *memory;        // emptied after each declaration
  size_t settled;      // how much of a header has had its long lines broken
  const program *file; // NULL unless a header is being written
} emitter;

// What a template's text and placeholders become.
#define PUT(value)                                                                                 \
  _Generic((value), char *: text_add, const char *: text_add, default: text_add_number)(e->out,    \
                                                                                        value)

// Functions that come in a plain and a `_const` form.
typedef struct twin {
  const char *suffix, *qualifier;
  bool read_only;
} twin;
extern const twin TWINS[2];

#define NO_HANDLE ""
#define NO_INDENT ""
#define INDENT "  "

// words.c: pieces of C, and of the language for comments and tables.
const char *emit_element(shape_dtype dtype);           // as stored: uint16_t
const char *emit_value(shape_dtype dtype);             // as got and set: float
const char *emit_dtype(emitter *e, shape_dtype dtype); // SHAPE_F16
const char *emit_upper(emitter *e, const char *name);
// "const " or "": a handle is const even when its elements are written.
const char *emit_receiver(const type *t, const twin *c);
const char *emit_parameters(emitter *e, const type *t); // ", ptrdiff_t h, ptrdiff_t w"
const char *emit_arguments(emitter *e, const type *t);  // ", h, w"
const char *emit_brackets(emitter *e, const member *m); // "[4]" or ""
// Casts a sum with a wide number in it to ptrdiff_t, so that a 32-bit target does not warn.
const char *emit_narrowed(emitter *e, const char *sum);
// An initialiser of a shape_layout. `handle` goes before each field: "t->".
const char *emit_layout(emitter *e, const type *t, const char *handle);
// Adds " + " and what `index` on an axis adds to an offset, unless that is always 0.
void emit_add_offset(text *sum, const shape_layout *layout, int i, const char *index,
                     const char *stride);
// f32[h: 4, w: ?] pitch(h: 64) for a tensor or a view; the name of anything else.
const char *emit_signature(emitter *e, const type *t);
const char *emit_bytes(emitter *e, int64_t bytes); // "1 byte", "240 bytes"

// Whether the header may define the optional name that is `stem` followed by `suffix`.
bool emit_is_granted(emitter *e, const char *stem, const char *suffix);

// For a header that sees open constants.
const char *emit_sizes_parameter(emitter *e); // ", const net_sizes *sizes"
// A call that gives SHAPE_OK unless `sizes` is null or contradicts -D.
const char *emit_sizes_check(emitter *e);

// comment.c
// A comment of a summary line and a declaration's `///` lines. Either may be NULL.
void emit_comment(emitter *e, const char *indent, const char *summary, const char *doc);
// Text that is safe on one line of a C comment.
const char *emit_comment_text(emitter *e, const char *string);

// limit.c
// Whether the output has passed LIMIT_OUTPUT_BYTES, so that a writer may as well stop.
bool emit_is_full(const emitter *e);
// False, with the problem, if it has.
bool emit_finish(const emitter *e, const char **problem);

// type.c
void emit_size_macros(emitter *e, const type *t);
void emit_addressable(emitter *e, const type *t);
void emit_size_assertion(emitter *e, const type *t);
void emit_wrap(emitter *e, const type *t);
void emit_inline_types(emitter *e, const type *owner);

// header.c
// Breaks the long lines written since the last call.
void emit_settle(emitter *e);

// One for each kind. A declaration begins with a blank line.
void emit_tensor(emitter *e, const type *t, const char *recipe); // a view has a recipe
void emit_handle_functions(emitter *e, const type *t);
void emit_view(emitter *e, const declaration *d);
void emit_model(emitter *e, const type *t);           // or a blob
void emit_model_struct(emitter *e, const type *t);    // only the struct
void emit_model_parts(emitter *e, const type *model); // only what `_save` calls
void emit_blob_functions(emitter *e, const type *t);
void emit_image_functions(emitter *e, const type *model);
void emit_convert(emitter *e, const declaration *d);
void emit_arena(emitter *e, const type *t);
void emit_run_and_reset(emitter *e, const type *t);
void emit_kernel(emitter *e, const declaration *d);

// bare.c: a type or a view that only sealed arenas use has no macros, and no public functions.
bool emit_is_bare(const emitter *e, const identity *id);
void emit_bare_type(emitter *e, const type *t);
void emit_bare_view(emitter *e, const declaration *d);

// Lines that a header needs after its imports if it declares one of these.
void emit_convert_includes(emitter *e);
void emit_arena_includes(emitter *e);

#endif
