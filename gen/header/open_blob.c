// An open blob's functions.
#include "header/open_model.h"

#include <shape/detail/traits.h>

// One value in each half of the blob, while `_update` goes down to its tensors.
typedef struct {
  const char *data, *diff; // as C structs
  int loops;               // around it
  bool is_wide;            // the rate is a double
} place;

static bool has_floats(const type *t) {
  for (int dtype = 0; dtype < SHAPE_DTYPE_COUNT; dtype++)
    if (t->leaf_dtypes >> dtype & 1U && shape_dtype_is_float((shape_dtype)dtype)) return true;
  return false;
}

static const char *rate_for(const type *tensor, place at) {
  return at.is_wide && tensor->dtype != SHAPE_F64 ? "(float)rate" : "rate";
}

static const char *indent(emitter *e, place at) {
  return pool_format(e->memory, "%*s", 2 + 2 * at.loops, "");
}

static const char *extend(emitter *e, const char *path, int loops, const type *owner,
                          const member *m) {
  const char *index = m->is_array ? pool_format(e->memory, "[i%d]", loops) : "";
  const char *element = pool_format(e->memory, "%s.%s%s", path, m->c_name, index);
  bool is_pointer =
      open_holding(m) == HELD_BY_POINTER || (open_holding(m) == HELD_AS_WHOLE && !m->is_array);
  return type_is_handle(owner) && is_pointer ? pool_format(e->memory, "(*%s)", element) : element;
}

static place enter(emitter *e, place at, const type *owner, const member *m) {
  return (place){extend(e, at.data, at.loops, owner, m), extend(e, at.diff, at.loops, owner, m),
                 at.loops + m->is_array, at.is_wide};
}

#include "open_blob.inc"

// At every size.
static bool is_row_major(emitter *e, const type *t) {
  if (!type_has_axes(t) || t->layout.block_count) return false;
  formula stride = formula_constant(1);
  for (int i = t->layout.rank - 1; i >= 0; i--) {
    const axis *a = &t->axes[i];
    if (!formula_is(a->open_extent, 1) && !formula_agree(e->memory, a->open_stride, stride))
      return false;
    stride = formula_multiply(e->memory, stride, a->open_extent);
  }
  return true;
}

// A shape_blob is row-major, so any other contents are lent as one run of floats.
static void write_lending(emitter *e, const type *t, const type *inner) {
  if (!is_row_major(e, inner)) {
    write_generic(e, t->id.c_name, "(int64_t)(blob->shape_private.bytes / sizeof(float))", 1);
    return;
  }
  text extents = {0};
  for (int i = 0; i < inner->layout.rank; i++) {
    text_separate(&extents, ", ");
    text_add(&extents, formula_text(e->memory, inner->axes[i].extent, "blob->data."));
  }
  write_generic(e, t->id.c_name, text_finish(&extents, e->memory), inner->layout.rank);
}

void emit_open_blob_functions(emitter *e, const type *t) {
  const type *inner = t->members.items[0].type;
  write_copy(e, t->id.c_name);
  bool has_doubles = inner->leaf_dtypes >> SHAPE_F64 & 1U;
  if (has_floats(inner)) write_update(e, t, (place){"blob->data", "blob->diff", 0, has_doubles});
  for (size_t i = 0; type_has_axes(inner) && i < t->members.count; i++)
    for (const twin *c = TWINS; c < TWINS + 2; c++) write_at(e, t, &t->members.items[i], c);
  if (inner->leaf_dtypes == 1U << SHAPE_F32) write_lending(e, t, inner);
}
