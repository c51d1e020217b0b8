// Tensor types: their element type, axes and alignment. arrange.c lays them out.
#include "sema/tensor.h"

#include "sema/arrange.h"
#include "sema/axes.h"
#include "sema/c_names.h"
#include "sema/calls.h"
#include "sema/fingerprint.h"
#include "sema/packed.h"
#include "sema/scope.h"

#include <shape/detail/algebra.h>
#include <shape/detail/traits.h>
#include <string.h>

static bool find_dtype(checker *c, const token *name, shape_dtype *dtype) {
  static const char *const habits[][2] = {
      {"float", "f32"}, {"float32", "f32"}, {"double", "f64"}, {"float64", "f64"},
      {"half", "f16"},  {"float16", "f16"}, {"int", "i32"},    {"int32", "i32"},
      {"int8", "i8"},   {"uint8", "u8"},    {"int4", "i4"},    {"uint4", "u4"}};
  spelling search = {.word = name->text};
  for (int i = 0; i < SHAPE_DTYPE_COUNT; i++) {
    *dtype = (shape_dtype)i;
    if (strcmp(shape_dtype_name(*dtype), name->text) == 0) return true;
    spelling_consider(&search, shape_dtype_name(*dtype));
  }
  for (size_t i = 0; i < COUNT_OF(habits); i++)
    if (strcmp(habits[i][0], name->text) == 0) search.best = habits[i][1];
  const char *known = "; there are f16, bf16, f32, f64, i4 to i64, u4 to u64, bool, and ggml's "
                      "q4_0, q4_1, q5_0, q5_1, q8_0 and q2_k to q6_k";
  return checker_error(c, name->where, "unknown element type '%s'%s", name->text,
                       search.best ? checker_hint(c, &search) : known);
}

static bool read_axes(checker *c, type *t, ast_arguments written) {
  if (written.count > SHAPE_MAX_RANK)
    return checker_error(c, written.items[SHAPE_MAX_RANK].label->where,
                         "the rank is at most %d, not %zu", SHAPE_MAX_RANK, written.count);
  bool ok = true;
  t->layout.rank = (int)written.count;
  for (int i = 0; i < t->layout.rank; i++) {
    const token *name = written.items[i].label;
    t->axes[i] = (axis){name->text, .doc = name->doc, .where = name->where};
    ok &= tensor_new_axis(c, t->axes, i, name);
    ok &= tensor_read_size(c, t, i, false, written.items[i].value);
  }
  return ok;
}

static void inherit_axes(checker *c, type *t, const type *base) {
  t->dtype = base->dtype;
  t->has_open_dtype = base->has_open_dtype;
  t->layout.rank = base->layout.rank;
  t->has_own_align = base->has_own_align;
  t->align = base->align;
  for (int i = 0; i < t->layout.rank; i++) {
    const axis *a = &base->axes[i];
    t->axes[i] = (axis){a->name, .doc = a->doc, .where = a->where, .extent = a->open_extent};
    if (!formula_is_constant(a->open_extent))
      t->axes[i].extent = tensor_add_field(c, t, i, false, &a->open_extent);
  }
}

static bool apply_type(checker *c, type *t, const ast_call *call) {
  const ast_expression *value = call_only_argument(c, call, "type(f16)");
  if (!value) return false;
  t->has_open_dtype = value->kind == AST_UNKNOWN;
  t->dtype = SHAPE_U8;
  if (t->has_open_dtype) return true;
  const token *name = argument_name(c, &call->arguments.items[0], "type(f16)");
  return name && find_dtype(c, name, &t->dtype);
}

static bool apply_align(checker *c, type *t, const ast_call *call) {
  int element = shape_dtype_align(t->dtype);
  if (!t->has_own_align || t->align < element) t->align = element;
  if (!call) return true;
  t->has_own_align = true;
  if (!call_alignment(c, call, &t->align)) return false;
  return t->align >= element ||
         checker_error(c, call->where, "%s elements need an alignment of %d or more",
                       shape_dtype_name(t->dtype), element);
}

// Up to here the axes are as if there were no -D. This keeps them so, and adds what it has fixed.
static bool apply_definitions(checker *c, type *t) {
  for (int i = 0; i < t->layout.rank; i++) {
    axis *a = &t->axes[i];
    a->open_extent = a->extent;
    a->open_stride = a->stride;
    if (!t->is_open) continue;
    a->extent = formula_fixed(c->memory, a->extent);
    a->stride = formula_fixed(c->memory, a->stride);
    axis_stand_in(&t->layout, i, a->extent, a->stride);
  }
  if (!t->is_open) return true;
  t->span = shape_layout_span(&t->layout);
  shape_layout made;
  return !t->arrangement || shape_layout_arrange(&made, t->layout.extent, t->layout.rank,
                                                 t->arrangement, &t->span) == SHAPE_OK;
}

// Every size that the header will write must be within the limit, used or not.
static bool measure(type *t) {
  // A view's alignment says where it starts; nothing pads its end.
  t->bytes = shape_span_bytes(t->span, t->dtype, t->kind == TYPE_VIEW ? 1 : t->align);
  for (int i = 0; i < t->layout.rank; i++)
    if (shape_span_bytes(formula_largest_factor(t->axes[i].stride), t->dtype, 1) < 0 ||
        t->axes[i].extent.fault)
      return false;
  return t->bytes >= 0 && shape_count(t->layout.extent, t->layout.rank, &t->count) == SHAPE_OK;
}

bool tensor_finish(checker *c, type *t) {
  if (!apply_definitions(c, t) || !measure(t)) return tensor_too_large(c, t);
  if (!packed_check_type(c, t)) return false;
  const char *taken[SHAPE_MAX_RANK];
  for (int i = 0; i < t->layout.rank; i++)
    taken[i] = t->axes[i].parameter = c_names_parameter(c, t->axes[i].name, taken, (size_t)i);
  t->leaf_count = 1;
  t->leaf_dtypes = type_is_empty(t) && !t->is_open ? 0 : 1U << t->dtype;
  t->fingerprint = fingerprint_type(t);
  return c_names_claim_type(c, t);
}

type *tensor_make(checker *c, identity id, const ast_type *written,
                  const ast_call *const *attributes) {
  type *t = POOL_NEW(c->memory, type);
  t->kind = TYPE_TENSOR;
  t->id = id;
  const type *base = written->dtype ? NULL : scope_tensor(c, written->path);
  bool ok = base != NULL;
  if (base) inherit_axes(c, t, base);
  if (written->dtype) {
    t->has_open_dtype = strcmp(written->dtype->text, "?") == 0;
    t->dtype = SHAPE_U8;
    ok = t->has_open_dtype || find_dtype(c, written->dtype, &t->dtype);
    ok &= read_axes(c, t, written->axes);
  }
  ok = ok && (!attributes[ATTRIBUTE_TYPE] || apply_type(c, t, attributes[ATTRIBUTE_TYPE])) &&
       apply_align(c, t, attributes[ATTRIBUTE_ALIGN]) && arrange_tensor(c, t, base, attributes) &&
       tensor_finish(c, t);
  return ok ? t : NULL;
}

const type *check_tensor(checker *c, identity id, const ast_type *written) {
  static const char *const names[] = {TENSOR_ATTRIBUTE_NAMES};
  const ast_call *attributes[COUNT_OF(names)];
  if (!calls_sort(c, written->calls, "a tensor", names, COUNT_OF(names), attributes)) return NULL;
  return tensor_make(c, id, written, attributes);
}
