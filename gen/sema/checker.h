// The state that the parts of the checker share, and how they report errors. A function that
// returns false or NULL has reported why, unless the cause is a declaration whose own error is
// already out.
//
// Each part has a header of its own, and uses only the parts on the lines below it:
//
//   file                           a file's declarations, in order
//   arena, sealed
//   steps
//   step_kernel, step_convert, lives
//   step
//   model, view, convert, kernel_check   one kind of declaration each
//   member, weight_source, derived, operand, open_operand
//   tensor
//   arrange
//   calls, axes
//   expression, c_names
//   scope, claims, imports, fingerprint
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
} unit;

// Gives values to the paths that begin with one name, while an expression is worked out.
typedef struct path_values {
  const char *first_name;
  formula (*find)(const struct path_values *self, ast_names path);
} path_values;

typedef struct checker {
  pool *memory;
  program_options *options;
  diagnostics *report;
  unit *current;
  declaration *declaring;   // in scope, but not yet complete
  const type *unfinished;   // its members so far, if it has members
  const path_values *paths; // NULL but for a kernel's fields in a step
  LIST(unit *) units;
  map units_by_file;
  map declarations; // by name; the chain of namesakes holds the rest
  LIST(const declaration *) all_declarations;
  map claims;         // on C names, by stem
  map extended_stems; // those that another stem continues with the first word of a suffix
  LIST(struct optional_claim *) optional_claims;
  map optional_names;  // to the first optional claim on each
  map bare_names;      // see sealed.h
  map pointer_structs; // by the C name of a fixed model
  size_t token_budget, declaration_count;
} checker;

bool checker_error(checker *c, location where, const char *format, ...) PRINTF_LIKE(3, 4);

// The error for a type that is past the limit on bytes.
bool tensor_too_large(checker *c, const type *t);

// "; did you mean 'x'?", or nothing.
const char *checker_hint(checker *c, const spelling *search);

// Counts a declaration or a member against the limit.
bool checker_count(checker *c, location where);

#endif
