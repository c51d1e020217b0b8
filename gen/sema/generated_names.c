#include "sema/generated_names.h"

#include "support/pool.h"

#include <string.h>

// A name is listed even where a `?`, a block or an element type leaves it out of the header, so
// that a change of layout cannot bring on a collision.
const generated_name GENERATED_NAMES[] = {
    {"", OWNER_TYPE | OWNER_SIZES | OWNER_CONVERT | OWNER_KERNEL | OWNER_MEMBER, 0},
    {"", OWNER_CONST | OWNER_STEP, NAME_IS_MACRO},
    {"_BYTES", OWNER_TYPE, NAME_IS_MACRO},
    {"_ALIGN", OWNER_TYPE, NAME_IS_MACRO},
    {"_wrap", OWNER_STORED, 0},
    {"_wrap_const", OWNER_STORED, 0},

    // Tensors and views.
    {"_RANK", OWNER_TENSOR, NAME_IS_MACRO},
    {"_COUNT", OWNER_TENSOR, NAME_IS_MACRO},
    {"_SPAN", OWNER_TENSOR, NAME_IS_MACRO},
    {"_DIM_", OWNER_TENSOR, NAME_IS_MACRO | NAME_IS_PER_AXIS},
    {"_STRIDE_", OWNER_TENSOR, NAME_IS_MACRO | NAME_IS_PER_AXIS},
    {"_offset", OWNER_TENSOR, 0},
    {"_at", OWNER_TENSOR, 0},
    {"_at_const", OWNER_TENSOR, 0},
    {"_get", OWNER_TENSOR, 0},
    {"_set", OWNER_TENSOR, 0},
    {"_data", OWNER_TENSOR, 0},
    {"_data_const", OWNER_TENSOR, 0},
    {"_generic", OWNER_TENSOR | OWNER_BLOB, 0},
    {"_generic_const", OWNER_TENSOR, 0},
    {"_match", OWNER_TENSOR, 0},
    {"_match_const", OWNER_TENSOR, 0},
    {"_dim_", OWNER_TENSOR, NAME_IS_PER_AXIS | NAME_IS_OPTIONAL},
    {"_bytes", OWNER_SIZED, 0},
    {"_init", OWNER_SIZED, 0},
    {"_init_const", OWNER_SIZED, 0},
    {"_of", OWNER_VIEW, 0},
    {"_of_const", OWNER_VIEW, 0},
    {"_fits", OWNER_VIEW, NAME_IS_OPTIONAL},

    // Models.
    {"_from_image", OWNER_MODEL, 0},
    {"_map", OWNER_MODEL, 0},
    {"_save", OWNER_MODEL, 0},
    {"_packed", OWNER_MODEL, 0},
    {"_bind", OWNER_OPEN_MODEL, 0},
    {"_pointers", OWNER_POINTERS, 0},

    // Blobs.
    {"_copy", OWNER_BLOB, 0},
    {"_zero_diff", OWNER_BLOB, 0},
    {"_update", OWNER_BLOB, 0},
    {"_data_at", OWNER_TENSOR_BLOB, 0},
    {"_data_at_const", OWNER_TENSOR_BLOB, 0},
    {"_diff_at", OWNER_TENSOR_BLOB, 0},
    {"_diff_at_const", OWNER_TENSOR_BLOB, 0},

    // Conversions and kernels.
    {"_part", OWNER_CONVERT, 0},
    {"_args", OWNER_KERNEL, 0},

    // Arenas.
    {"_enter", OWNER_ARENA, 0},
    {"_leave", OWNER_ARENA, 0},
    {"_run", OWNER_ARENA, NAME_IS_OPTIONAL},
    {"_reset", OWNER_ARENA, NAME_IS_OPTIONAL},
    {"_const", OWNER_MEMBER, NAME_IS_OPTIONAL},
    {"", OWNER_OFFSET, NAME_IS_MACRO | NAME_IS_OPTIONAL},
};

const size_t GENERATED_NAME_COUNT = COUNT_OF(GENERATED_NAMES);

bool generated_names_may_start(const char *tail) {
  size_t length = 1 + strcspn(tail + 1, "_");
  for (size_t i = 0; i < COUNT_OF(GENERATED_NAMES); i++) {
    const char *suffix = GENERATED_NAMES[i].suffix;
    bool starts_alike = suffix[0] && suffix[1] == tail[1] && strncmp(suffix, tail, length) == 0;
    if (starts_alike && (suffix[length] == '\0' || suffix[length] == '_')) return true;
  }
  return false;
}
