// A tensor's or a view's macros, type and accessors.
#include "emit/emitter.h"
#include "sema/packed.h"

#include <shape/detail/algebra.h>
#include <shape/detail/traits.h>
#include <string.h>

#define HANDLE "t->"

typedef struct {
  const char *name, *element, *value, *dtype;
  const char *parameters, *arguments; // the indices, each after a comma
  const char *offset_parameters, *offset_arguments, *offset;
} tensor_words;

static bool has_storage(const type *t) {
  return t->kind == TYPE_TENSOR && !type_is_handle(t) && !type_is_empty(t);
}

// The length of the array in its struct.
static int64_t stored_count(const type *t) {
  return shape_span_bytes(t->span, t->dtype, 1) / shape_dtype_bytes(t->dtype);
}

static bool has_constant_extents(const type *t) {
  for (int i = 0; i < t->layout.rank; i++)
    if (!formula_is_constant(t->axes[i].extent)) return false;
  return true;
}

// Whether an offset, or an extent times its stride, may pass the range of a 32-bit int.
static bool has_wide_offsets(const type *t) {
  for (int i = 0; i < t->layout.rank; i++) {
    int64_t reach =
        shape_checked_multiply(t->layout.extent[i], shape_magnitude(t->layout.stride[i]));
    if (reach < 0 || reach > INT32_MAX) return true;
  }
  return t->span > INT32_MAX;
}

// A user's product with a stride macro then has 64 bits too.
static const char *stride_literal(emitter *e, const type *t, int i) {
  int64_t stride = t->layout.stride[i];
  const char *digits = pool_format(e->memory, has_wide_offsets(t) ? "INT64_C(%lld)" : "%lld",
                                   (long long)shape_magnitude(stride));
  return stride < 0 ? pool_format(e->memory, "(-%s)", digits) : digits;
}

static bool has_dim_function(emitter *e, const type *t, const axis *a) {
  return emit_is_granted(e, t->id.c_name, pool_join(e->memory, "_dim_", a->name));
}

// The index of the quantised block that holds a value. Rows are whole blocks, so each axis can
// count blocks on its own, and a loop over them becomes a step of a pointer.
static const char *block_sum(emitter *e, const type *t) {
  int block = shape_dtype_block(t->dtype), row = packed_row_axis(t->axes, t->layout.rank);
  text sum = {0};
  for (int i = 0; i < t->layout.rank && !type_is_empty(t); i++) {
    const axis *a = &t->axes[i];
    if (formula_is(a->extent, 1) || formula_is(a->stride, 0)) continue;
    text_separate(&sum, " + ");
    if (i == row)
      text_format(&sum, "%s / %d", a->parameter, block);
    else if (formula_is_constant(a->stride))
      text_format(&sum, "%s * %lld", a->parameter, (long long)(a->stride.constant / block));
    else
      text_format(&sum, "%s * (%s / %d)", a->parameter, formula_text(e->memory, a->stride, HANDLE),
                  block);
  }
  return sum.length ? text_finish(&sum, e->memory) : "0";
}

#include "tensor.inc"

// An axis with one index, or one group of blocks, never uses its stride. Leaving it out also keeps
// a stride that is too large for the target out of the code.
static const char *offset_sum(emitter *e, const type *t) {
  text sum = {0};
  bool is_wide = false;
  for (int i = 0; i < t->layout.rank && !type_is_empty(t); i++) {
    const axis *a = &t->axes[i];
    bool is_unused =
        formula_is_constant(a->extent) && a->extent.constant <= shape_layout_group(&t->layout, i);
    is_wide |= !is_unused && formula_is_wide(a->stride);
    emit_add_offset(&sum, &t->layout, i, a->parameter,
                    is_unused ? "0" : formula_text(e->memory, a->stride, HANDLE));
  }
  if (!sum.length) return "0";
  const char *terms = text_finish(&sum, e->memory) + strlen(" + ");
  // A fixed type that is so large is refused on a 32-bit target, but a handle only by its `_init`.
  return is_wide && type_is_handle(t) ? emit_narrowed(e, terms) : terms;
}

static tensor_words choose_words(emitter *e, const type *t) {
  tensor_words w = {t->id.c_name,
                    emit_element(t->dtype),
                    emit_value(t->dtype),
                    emit_dtype(e, t->dtype),
                    emit_parameters(e, t),
                    emit_arguments(e, t),
                    "void",
                    "",
                    offset_sum(e, t)};
  if (t->has_open_dtype) {
    w.element = "void";
    w.dtype = "t->dtype";
  }
  if (type_is_handle(t)) {
    w.offset_parameters = pool_format(e->memory, "const %s *t%s", w.name, w.parameters);
    w.offset_arguments = pool_format(e->memory, "t%s", w.arguments);
  } else if (t->layout.rank) {
    w.offset_parameters = w.parameters + strlen(", ");
    w.offset_arguments = w.arguments + strlen(", ");
  }
  return w;
}

static void write_introduction(emitter *e, const type *t, const char *recipe) {
  text summary = {0}, doc = {0};
  text_format(&summary, "%s: %s", t->id.name, emit_signature(e, t));
  if (recipe) text_format(&summary, "\n= %s", recipe);
  if (!recipe && !type_is_handle(t)) text_format(&summary, ", %s.", emit_bytes(e, t->bytes));
  if (t->id.doc) text_add(&doc, t->id.doc);
  for (const axis *a = t->axes; a < t->axes + t->layout.rank; a++)
    if (a->doc && !recipe) text_format(&doc, "%s: %s", a->name, a->doc);
  PUT("\n");
  emit_comment(e, NO_INDENT, summary.bytes, doc.bytes);
  text_free(&summary);
  text_free(&doc);
}

void emit_tensor(emitter *e, const type *t, const char *recipe) {
  tensor_words w = choose_words(e, t);
  write_introduction(e, t, recipe);
  write_macros(e, t);
  write_typedef(e, t, w.name, w.element);
  write_dims(e, t, w.name);
  write_offset(e, t, &w);
  write_data(e, t, &w);
  if (shape_dtype_is_packed(t->dtype))
    write_packed_accessors(e, t, &w);
  else if (!t->has_open_dtype)
    write_accessors(e, t, &w);
  // The first element of a flipped view is not at the start of its memory.
  if (!type_is_handle(t) && !type_is_flipped(t)) emit_wrap(e, t);
  write_generic(e, t, &w);
  if (!type_is_handle(t))
    write_match(e, t, &w);
  else if (t->kind == TYPE_TENSOR)
    emit_handle_functions(e, t);
}
