// Conversions. The two sides must have the same axes, with the same extents unless `pad` names
// them, and the destination's elements must be distinct. Attributes add parameters to the
// conversion's functions, in the order written.
#include "sema/convert.h"

#include "sema/c_names.h"
#include "sema/calls.h"
#include "sema/expression.h"
#include "sema/packed.h"
#include "sema/scope.h"
#include "support/text.h"

#include <ctype.h>
#include <shape/detail/algebra.h>
#include <shape/detail/traits.h>
#include <string.h>

// A conversion while it is checked.
typedef struct {
  conversion *result;
  location from, to;
  location padded_at[SHAPE_MAX_RANK]; // each argument of `pad`, by axis of the destination
  text attributes;
} draft;

static bool has_axes_of(checker *c, const type *t, const type *other, location where) {
  for (int i = 0; i < other->layout.rank; i++) {
    const axis *a = &other->axes[i];
    if (axes_find(t->axes, t->layout.rank, a->name) >= 0) continue;
    checker_error(c, where, "'%s' has no axis '%s', which '%s' has", t->id.name, a->name,
                  other->id.name);
    diagnostics_note(c->report, a->where, "the axis is declared here");
    return false;
  }
  return true;
}

static void add_parameter(checker *c, conversion *k, conversion_parameter parameter) {
  if (!parameter.c_name) parameter.c_name = parameter.name;
  LIST_PUSH(c->memory, k->parameters, parameter);
}

static bool read_scale(checker *c, draft *d, const ast_call *call) {
  static const char usage[] = "scale() or scale(c)";
  conversion *k = d->result;
  if (call->arguments.count > 1) return call_misused(c, call->where, usage);
  const type *side = k->from->dtype == SHAPE_F64 ? k->from : k->to;
  if (side->dtype == SHAPE_F64)
    return checker_error(
        c, call->where, "'scale' computes in f32, so it refuses '%s', which is f64", side->id.name);
  const char *name = "";
  if (call->arguments.count == 1) {
    const token *written = argument_name(c, &call->arguments.items[0], usage);
    k->scale_axis = written ? scope_axis(c, k->to->axes, k->to->layout.rank, written) : -1;
    if (k->scale_axis < 0) return false;
    name = written->text;
  }
  k->is_scaled = true;
  bool is_array = k->scale_axis >= 0;
  add_parameter(c, k, (conversion_parameter){PARAMETER_SCALE, "scale", .is_array = is_array});
  add_parameter(c, k, (conversion_parameter){PARAMETER_BIAS, "bias", .is_array = is_array});
  text_format(&d->attributes, " scale(%s)", name);
  return true;
}

// Axes differ in more than their letter case, and so do these names.
static const char *start_name(checker *c, const char *axis_name) {
  char *name = pool_format(c->memory, "start_%s", axis_name);
  for (char *p = name; *p; p++) *p = (char)tolower((unsigned char)*p);
  return name;
}

static bool read_start(checker *c, draft *d, int index, const ast_expression *value) {
  conversion *k = d->result;
  const char *name = k->to->axes[index].name;
  if (value->kind == AST_UNKNOWN) {
    const char *c_name = start_name(c, name);
    add_parameter(c, k, (conversion_parameter){PARAMETER_START, name, .c_name = c_name});
    k->start[index] = formula_argument(c->memory, c_name);
    text_format(&d->attributes, "%s: ?", name);
    return true;
  }
  formula *start = POOL_NEW(c->memory, formula);
  if (!expression_size(c, value, 0, "a start", start)) return false;
  k->start[index] = formula_fixed(c->memory, *start);
  text_format(&d->attributes, "%s: %s", name, formula_show(c->memory, k->start[index]));
  if (formula_is_constant(*start)) return true;
  k->takes_sizes = true;
  k->open_start[index] = start;
  if (!formula_is_constant(k->start[index]))
    k->start[index] = formula_argument(c->memory, start_name(c, name));
  return true;
}

static bool read_pad(checker *c, draft *d, const ast_call *call) {
  static const char usage[] = "pad(h: 140, w: ?)";
  conversion *k = d->result;
  if (call->arguments.count == 0) return call_misused(c, call->where, usage);
  for (size_t i = 0; i < call->arguments.count; i++) {
    const ast_argument *argument = &call->arguments.items[i];
    int index = argument_axis(c, argument, k->to->axes, k->to->layout.rank, usage, &k->padded_axes);
    text_add(&d->attributes, i == 0 ? " pad(" : ", ");
    if (index < 0 || !read_start(c, d, index, argument->value)) return false;
    d->padded_at[index] = ast_argument_location(argument);
  }
  text_add(&d->attributes, ")");
  add_parameter(c, k, (conversion_parameter){PARAMETER_FILL, .name = "fill"});
  return true;
}

static bool read_attributes(checker *c, draft *d, ast_calls calls) {
  enum { SCALE, PAD, ATTRIBUTE_COUNT };
  static const char *const names[ATTRIBUTE_COUNT] = {"scale", "pad"};
  const ast_call *found[ATTRIBUTE_COUNT];
  bool ok = calls_sort(c, calls, "a conversion", names, ATTRIBUTE_COUNT, found);
  for (size_t i = 0; ok && i < calls.count; i++) {
    const ast_call *call = calls.items[i];
    ok = call == found[SCALE] ? read_scale(c, d, call) : read_pad(c, d, call);
  }
  d->result->attributes = text_finish(&d->attributes, c->memory);
  return ok;
}

static bool check_equal_extents(checker *c, const draft *d, const axis *to, const axis *from) {
  const conversion *k = d->result;
  if (!formula_is_constant(from->extent) || formula_equal(from->extent, to->extent)) return true;
  checker_error(c, location_join(d->from, d->to),
                "axis '%s' has extent %lld in '%s' but %lld in '%s'", to->name,
                (long long)from->extent.constant, k->from->id.name, (long long)to->extent.constant,
                k->to->id.name);
  diagnostics_note(c->report, to->where, "the destination's axis is declared here");
  return false;
}

// A start or an extent that is given at run time may be as little as 0.
static int64_t at_least(formula size) {
  return formula_is_constant(size) ? size.constant : 0;
}

static bool check_pad_fits(checker *c, const draft *d, int index, const axis *from) {
  const conversion *k = d->result;
  const axis *to = &k->to->axes[index];
  long long start = at_least(k->start[index]), length = at_least(from->extent);
  if (start <= to->extent.constant - length) return true;
  const char *what = pool_format(c->memory, "'%s'", k->from->id.name);
  if (length) what = pool_format(c->memory, "the %lld indices of %s", length, what);
  if (start) what = pool_format(c->memory, "%s from %lld on", what, start);
  checker_error(c, d->padded_at[index], "axis '%s' has extent %lld in '%s', too short for %s",
                to->name, (long long)to->extent.constant, k->to->id.name, what);
  diagnostics_note(c->report, to->where, "the destination's axis is declared here");
  return false;
}

// Whatever depends on a `?` is left to the generated function.
static bool match_axes(checker *c, const draft *d) {
  conversion *k = d->result;
  for (int i = 0; i < k->to->layout.rank; i++) {
    const axis *to = &k->to->axes[i];
    k->from_axis[i] = axes_find(k->from->axes, k->from->layout.rank, to->name);
    const axis *from = &k->from->axes[k->from_axis[i]];
    if (!formula_is_constant(to->extent)) continue;
    bool fits =
        conversion_pads(k, i) ? check_pad_fits(c, d, i, from) : check_equal_extents(c, d, to, from);
    if (!fits) return false;
  }
  return true;
}

// Whether elements overlap whatever the `?` turn out to be.
static bool surely_overlaps(const type *t) {
  shape_layout known = t->layout;
  for (int i = 0; i < known.rank; i++)
    if (!formula_is_constant(t->axes[i].stride) && known.extent[i]) known.extent[i] = 1;
  return shape_layout_overlaps(&known);
}

static const char *row_axis_name(const type *t) {
  int row = packed_row_axis(t->axes, t->layout.rank);
  return row < 0 || type_is_empty(t) ? NULL : t->axes[row].name;
}

// ggml's blocks cannot be changed a value at a time, nor turned to run along another axis.
static bool check_quantised_destination(checker *c, const draft *d) {
  const conversion *k = d->result;
  shape_dtype dtype = k->to->dtype;
  const char *name = shape_dtype_name(dtype);
  if (!shape_dtype_is_quantised(dtype)) return true;
  if (k->padded_axes)
    return checker_error(c, d->to, "'pad' cannot fill part of '%s', which is %s", k->to->id.name,
                         name);
  if (k->from->has_open_dtype && !k->is_scaled) return true;
  if (k->from->dtype != dtype || k->is_scaled)
    return shape_dtype_is_writable(dtype) ||
           checker_error(c, d->to,
                         "%s can only be copied unchanged from %s; of ggml's types, q4_0 and q8_0 "
                         "can be made from others",
                         name, name);
  const char *to = row_axis_name(k->to), *from = row_axis_name(k->from);
  return !to || !from || strcmp(to, from) == 0 ||
         checker_error(c, location_join(d->from, d->to),
                       "the blocks of %s run along '%s' in '%s' but along '%s' in '%s', so they "
                       "cannot be copied",
                       name, from, k->from->id.name, to, k->to->id.name);
}

// A step that calls the conversion needs to know how each side is reached from a member.
static const declaration *view_named(checker *c, ast_names path) {
  const declaration *found = scope_find(c, path.items[0]);
  return path.count == 1 && found->view ? found : NULL;
}

bool check_convert(checker *c, const ast_declaration *written, declaration *result) {
  conversion *k = POOL_NEW(c->memory, conversion);
  draft d = {k, .from = ast_names_location(written->from), .to = ast_names_location(written->to)};
  k->from = scope_tensor(c, written->from);
  k->to = scope_tensor(c, written->to);
  k->scale_axis = -1;
  if (!k->from || !k->to) return false;
  if (!has_axes_of(c, k->to, k->from, d.to) || !has_axes_of(c, k->from, k->to, d.from))
    return false;
  if (!read_attributes(c, &d, written->calls) || !match_axes(c, &d)) return false;
  if (!check_quantised_destination(c, &d)) return false;
  if (surely_overlaps(k->to)) {
    checker_error(c, d.to, "the elements of '%s' overlap, so it cannot be a destination",
                  k->to->id.name);
    diagnostics_note(c->report, k->to->id.where, "it is declared here");
    return false;
  }
  k->from_view = view_named(c, written->from);
  k->to_view = view_named(c, written->to);
  result->kind = DECLARATION_CONVERT;
  result->conversion = k;
  return c_names_claim(c, &result->id, OWNER_CONVERT);
}

bool conversion_pads(const conversion *k, int axis_index) {
  return (k->padded_axes >> axis_index & 1U) != 0;
}

bool conversion_returns_status(const conversion *k) {
  for (size_t i = 0; i < k->parameters.count; i++)
    if (k->parameters.items[i].kind == PARAMETER_START) return true;
  return k->takes_sizes || type_is_handle(k->to) || type_is_handle(k->from);
}
