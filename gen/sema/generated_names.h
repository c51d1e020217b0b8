// The one table of the C names that declarations generate. A name is a stem, such as `net_image`,
// and a suffix, such as `_get`. The checker claims names from this table, and `import` reads it to
// choose names that will not collide. A test compares it with the generated headers.
#ifndef SHAPEC_SEMA_GENERATED_NAMES_H
#define SHAPEC_SEMA_GENERATED_NAMES_H

#include <stdbool.h>
#include <stddef.h>

// What generates a name. Each is a bit, so that a row can name several.
enum {
  OWNER_CONST = 1 << 0,
  OWNER_FIXED = 1 << 1,  // a tensor or a view's own type, without `?`
  OWNER_HANDLE = 1 << 2, // the same with `?`
  OWNER_MODEL = 1 << 3,
  OWNER_BLOB = 1 << 4,
  OWNER_TENSOR_BLOB = 1 << 5, // a blob of a tensor is both
  OWNER_ARENA = 1 << 6,
  OWNER_VIEW = 1 << 7,
  OWNER_CONVERT = 1 << 8,
  OWNER_KERNEL = 1 << 9,
  OWNER_MEMBER = 1 << 10,     // of an arena, with the stem ARENA_member_NAME,
  OWNER_OFFSET = 1 << 11,     // and again with the stem ARENA_offset_NAME
  OWNER_STEP = 1 << 12,       // with the stem ARENA_step_NAME
  OWNER_OPEN_ARENA = 1 << 13, // an arena that is a handle, which is an OWNER_ARENA too
  OWNER_SIZES = 1 << 14,      // the struct of the open constants
  OWNER_OPEN_MODEL = 1 << 15, // a model that is a handle, which is no OWNER_MODEL
  OWNER_OPEN_BLOB = 1 << 16,  // a blob that is a handle, which is an OWNER_BLOB too
  OWNER_POINTERS = 1 << 17,   // a fixed model or blob, once a model with only `_bind` holds it

  OWNER_TENSOR = OWNER_FIXED | OWNER_HANDLE,
  OWNER_STORED = OWNER_FIXED | OWNER_MODEL | OWNER_BLOB | OWNER_ARENA,
  OWNER_SIZED = OWNER_HANDLE | OWNER_OPEN_MODEL | OWNER_OPEN_BLOB | OWNER_OPEN_ARENA,
  OWNER_TYPE = OWNER_STORED | OWNER_SIZED
};

enum {
  NAME_IS_MACRO = 1 << 0,    // the whole name is in upper case
  NAME_IS_PER_AXIS = 1 << 1, // the name of each axis follows the suffix
  // The name is left out of a header in which something else has it. Every name that is added to
  // an existing kind of declaration must be optional, so that valid files stay valid.
  NAME_IS_OPTIONAL = 1 << 2
};

typedef struct generated_name {
  const char *suffix; // empty, or beginning with '_'
  unsigned owners;
  unsigned traits;
} generated_name;

extern const generated_name GENERATED_NAMES[];
extern const size_t GENERATED_NAME_COUNT;

// Whether `tail`, which begins with '_', has the first word of some suffix. Only then can a stem
// and the same stem with that tail generate one name, as `net_t` and `net_t_data` can.
bool generated_names_may_start(const char *tail);

#endif
