// What the parts of the checker share. A function that returns false or NULL has reported why,
// unless the cause is a declaration whose own error is already out.
#ifndef SHAPEC_SEMA_CHECKER_H
#define SHAPEC_SEMA_CHECKER_H

#include "ast.h"
#include "sema/program.h"
#include "support/language_limits.h"
#include "support/spelling.h"

// One file, while and after it is checked.
typedef struct unit {
  program *result;
  bool sees[LIMIT_FILES];   // by the number of the file
  bool is_open;             // still being checked, so importing it is a cycle
  bool lacks_import;        // then an unknown name is probably no error of its own
  const struct unit *outer; // the file that first imported it,
  location imported_at;     // and where
  int64_t planning_work;    // spent on its arenas so far
} unit;

typedef struct checker {
  pool *memory;
  program_options *options;
  diagnostics *report;
  unit *current;
  const declaration *declaring; // in scope, but not yet complete
  LIST(unit *) units;
  map units_by_file;
  map declarations; // by name; the chain of namesakes holds the rest
  LIST(const declaration *) all_declarations;
  map claims; // on C names, by stem
  size_t token_budget, declaration_count;
} checker;

// checker.c
bool checker_error(checker *c, location where, const char *format, ...) PRINTF_LIKE(3, 4);
// "; did you mean 'x'?", or nothing.
const char *checker_hint(checker *c, const spelling *search);
// Counts a declaration or a member against the limit.
bool checker_count(checker *c, location where);
void check_file(checker *c, const source *file);

// imports.c
unit *imports_open(checker *c, const source *file, location imported_at);
void check_import(checker *c, const token *path);

// scope.c
bool scope_add(checker *c, declaration *added);
const declaration *scope_find(checker *c, const token *name);
// The type that a path names: a declaration, then members.
const type *scope_type(checker *c, ast_names path);
const type *scope_tensor(checker *c, ast_names path); // or a view
const member *scope_member(checker *c, const type *owner, const token *name);
int scope_axis(checker *c, const axis *axes, int rank, const token *name); // -1 after an error

// expression.c
bool expression_value(checker *c, const ast_expression *e, int64_t *value);
// `what` begins the error for a value below `least`: "an extent".
bool expression_at_least(checker *c, const ast_expression *e, int64_t least, const char *what,
                         int64_t *value);

// calls.c
// Sorts attributes by name: `found[i]` gets the call named `names[i]`, or NULL. Others are errors,
// which speak of `owner`: "a tensor".
bool calls_sort(checker *c, ast_calls calls, const char *owner, const char *const *names,
                size_t count, const ast_call **found);
// `usage` shows a right call in the error: "align(64)".
bool call_misused(checker *c, location where, const char *usage);
const ast_expression *call_only_argument(checker *c, const ast_call *call, const char *usage);
const token *argument_name(checker *c, const ast_argument *argument, const char *usage);
bool call_alignment(checker *c, const ast_call *call, int64_t *align);
// `seen` has a bit for each axis that the call named.
bool call_names_every_axis(checker *c, const ast_call *call, const axis *axes, int rank,
                           unsigned seen);
// Every axis once, by name: `order[i]` gets the one named at place i.
bool call_axis_order(checker *c, const ast_call *call, const axis *axes, int rank, int *order);
// The axis that labels an argument; -1 after an error. `seen`, unless NULL, forbids repeats.
int argument_axis(checker *c, const ast_argument *argument, const axis *axes, int rank,
                  const char *usage, unsigned *seen);

// tensor.c
enum {
  ATTRIBUTE_ORDER,
  ATTRIBUTE_BLOCK,
  ATTRIBUTE_PITCH,
  ATTRIBUTE_STRIDES,
  ATTRIBUTE_ALIGN,
  ATTRIBUTE_TYPE,
  TENSOR_ATTRIBUTE_COUNT
};
#define TENSOR_ATTRIBUTE_NAMES "order", "block", "pitch", "strides", "align", "type"
// A new tensor type. `attributes` are sorted as above.
type *tensor_make(checker *c, identity id, const ast_type *written,
                  const ast_call *const *attributes);
const type *check_tensor(checker *c, identity id, const ast_type *written);
// Refuses a name that one of `axes` has, in any letter case.
bool tensor_new_axis(checker *c, const axis *axes, int rank, const token *name);
// Adds the field for an axis's extent or stride.
formula tensor_add_field(checker *c, type *t, int index, bool is_stride);
bool tensor_too_large(checker *c, const type *t);
// Completes a tensor or view from its layout and span.
bool tensor_finish(checker *c, type *t);

// arrange.c: the layout of a tensor whose extents are set, from its attributes or else from `base`.
bool arrange_tensor(checker *c, type *t, const type *base, const ast_call *const *attributes);

// view.c
bool check_view(checker *c, const ast_declaration *written, declaration *result);

// model.c
const type *check_model(checker *c, identity id, const ast_declaration *written);
const type *check_blob(checker *c, identity id, const ast_type *written);
// Fills `owner->members` for a model or an arena: all but the offsets, which are -1 unless pinned.
bool model_add_members(checker *c, type *owner, const ast_body *body);

// convert.c, arena.c
bool check_convert(checker *c, const ast_declaration *written, declaration *result);
const type *check_arena(checker *c, identity id, const ast_declaration *written);

// c_names.c
identity c_names_identity(checker *c, const char *name, const char *stem, location where,
                          const char *doc);
const char *c_names_upper(checker *c, const char *name);
bool c_names_claim_type(checker *c, const type *t);
bool c_names_choose_fields(checker *c, type *model);
// Once every name is claimed: no field may be called like one of them.
void c_names_check_fields(checker *c);
const char *c_names_default_prefix(checker *c, const char *path);
// A safe parameter for `name` that is none of `taken`.
const char *c_names_parameter(checker *c, const char *name, const char *const *taken, size_t count);

// claims.c
// Claims `stem` + each of the suffixes, which are empty or begin with '_', and end with NULL.
bool claims_add(checker *c, const identity *owner, const char *stem, const char *const *suffixes);
const identity *claims_owner(checker *c, const char *name); // or NULL

// fingerprint.c
uint64_t fingerprint_type(const type *t);
uint64_t fingerprint_program(const program *file);

#endif
