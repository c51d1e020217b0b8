// Chooses names that are valid, distinct, and lead to distinct C names.
#ifndef SHAPEC_IMPORT_NAMES_H
#define SHAPEC_IMPORT_NAMES_H

#include "weights/reader.h"

// A stem is a C name without its prefix, to which the compiler adds suffixes: `_at`, `_BYTES`.
typedef struct name_table {
  pool *memory;
  const char *prefix;
  unsigned more_owners; // OWNER_ bits for what the file declares beyond tensors, models and arenas
  map stems;            // in lower case, since macros are in upper case
  map bases;            // stems that would generate one of those
  map numbers;          // by scope and wanted name: the last number that made it distinct
  map members;          // by scope and name, as the source and as C spell it
} name_table;

typedef enum name_role { NAME_DECLARATION, NAME_MEMBER, NAME_ARENA_MEMBER, NAME_STEP } name_role;

typedef struct name_request {
  name_role role;
  const char *scope;       // the model or arena; "" for a declaration
  const char *const *axes; // of the tensor type that it declares, ending in NULL; or NULL if none
} name_request;

// An identifier that reads like `words`, and is the same if they are a short one already.
const char *names_identifier(pool *memory, const char *words);

// Takes the name, an identifier, if it is free.
bool names_try(name_table *table, const name_request *request, const char *name);
// Takes the identifier for `words`, with a number added if it is not free.
const char *names_take(name_table *table, const name_request *request, const char *words);

// Takes the name of each declaration that a file sees, for a file that will import it.
struct program;
void names_reserve_visible(name_table *table, const struct program *file);

// A name for each of the form's axes, and then NULL.
const char *const *names_of_axes(pool *memory, const tensor_form *form);

#endif
