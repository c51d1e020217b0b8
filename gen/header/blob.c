// A blob's functions.
#include "emit/emitter.h"

#include <shape/detail/traits.h>
#include <shape/layout.h>

#define NO_PATH ""

static bool has_floats(const type *t) {
  if (type_has_axes(t)) return shape_dtype_is_float(t->dtype);
  for (shape_dtype dtype = 0; shape_dtype_name(dtype); dtype++)
    if ((t->leaf_dtypes >> dtype & 1U) && shape_dtype_is_float(dtype)) return true;
  return false;
}

static bool has_doubles(const type *t) {
  return t->leaf_dtypes >> SHAPE_F64 & 1U;
}

// The rate is a double if any tensor of the blob is.
static const char *rate_for(const type *tensor, bool wide) {
  return wide && tensor->dtype != SHAPE_F64 ? "(float)rate" : "rate";
}

static const char *indent(emitter *e, int loops) {
  return pool_format(e->memory, "%*s", 2 + 2 * loops, "");
}

static const char *extend(emitter *e, const char *path, const member *m, int loops) {
  return m->is_array ? pool_format(e->memory, "%s.%s[i%d]", path, m->c_name, loops)
                     : pool_format(e->memory, "%s.%s", path, m->c_name);
}

#include "blob.inc"

static bool is_row_major(const type *t) {
  shape_layout plain;
  return type_has_axes(t) &&
         shape_layout_arrange(&plain, t->layout.extent, t->layout.rank, NULL, NULL) == SHAPE_OK &&
         shape_layout_equal(&plain, &t->layout);
}

// A shape_blob is row-major, so any other contents are lent as one run of floats.
static void write_lending(emitter *e, const type *t, const type *inner) {
  text extents = {0};
  int rank = is_row_major(inner) ? inner->layout.rank : 1;
  for (int i = 0; i < rank; i++) {
    text_separate(&extents, ", ");
    text_add_number(&extents, is_row_major(inner) ? inner->layout.extent[i] : inner->bytes / 4);
  }
  write_generic(e, t, rank > 0 ? extents.bytes : "1", rank);
  text_free(&extents);
}

void emit_blob_functions(emitter *e, const type *t) {
  const type *inner = t->members.items[0].type;
  write_copy(e, t, t->id.c_name);
  if (has_floats(inner)) write_update(e, t, inner);
  for (size_t i = 0; type_has_axes(inner) && i < t->members.count; i++)
    for (const twin *c = TWINS; c < TWINS + 2; c++) write_at(e, t, &t->members.items[i], c);
  if (inner->leaf_dtypes == 1U << SHAPE_F32) write_lending(e, t, inner);
}
