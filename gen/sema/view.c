// Views: applies the steps to a draft of the source, then makes a type of it or gives it one.
#include "sema/view.h"

#include "sema/axes.h"
#include "sema/c_names.h"
#include "sema/scope.h"
#include "sema/tensor.h"
#include "sema/view_steps.h"

#include <shape/detail/algebra.h>

int64_t view_tail_of(const type *source) {
  if (!type_is_handle(source))
    return source->bytes / shape_dtype_bytes(source->dtype) - shape_layout_span(&source->layout);
  if (!source->arrangement || type_is_empty(source)) return 0;
  // The padding inside the innermost run-time extent is there whatever that extent is.
  shape_layout inner = source->layout;
  int64_t cell = 0;
  for (int place = 0; place < inner.rank; place++) {
    int i = source->arrangement->order[place];
    if (formula_is_constant(source->axes[i].extent)) continue;
    if (shape_layout_is_blocked(&inner, i)) return 0;
    cell = inner.stride[i];
    for (int outer = 0; outer < place; outer++) {
      int j = source->arrangement->order[outer];
      if (shape_layout_is_blocked(&inner, j)) return 0;
      inner.extent[j] = 1;
    }
  }
  return cell - shape_layout_span(&inner);
}

static int64_t start_alignment(const draft *d) {
  const type *source = d->result->source;
  uint64_t bits = (uint64_t)(d->start | d->start_bits) * (uint64_t)shape_dtype_bytes(source->dtype);
  bits |= (uint64_t)source->align;
  return (int64_t)(bits & (~bits + 1));
}

// Each run-time extent becomes a field. A run-time stride is written in terms of those fields if it
// can be, so that later views can still prove that it follows from them.
static void add_fields(checker *c, const draft *d, type *t) {
  binding own[SHAPE_MAX_RANK];
  size_t own_count = 0;
  for (int i = 0; i < t->layout.rank; i++) {
    formula extent = d->axes[i].extent;
    if (formula_is_constant(extent)) continue;
    t->axes[i].extent = tensor_add_field(c, t, i, false);
    LIST_PUSH(c->memory, d->result->bindings, (binding){t->axes[i].extent.terms->field, extent});
    if (extent.factor == 1 && extent.term_count == 1 && extent.terms->field)
      own[own_count++] = (binding){extent.terms->field, t->axes[i].extent};
  }
  for (int i = 0; i < t->layout.rank; i++) {
    formula stride = d->axes[i].stride;
    if (formula_substitute(c->memory, stride, own, own_count, &t->axes[i].stride)) continue;
    t->axes[i].stride = tensor_add_field(c, t, i, true);
    LIST_PUSH(c->memory, d->result->bindings, (binding){t->axes[i].stride.terms->field, stride});
  }
}

static const type *make_type(checker *c, const draft *d, identity id) {
  type *t = POOL_NEW(c->memory, type);
  *t = (type){TYPE_VIEW,
              id,
              .align = start_alignment(d),
              .dtype = d->result->source->dtype,
              .layout = d->layout,
              .span = shape_layout_span(&d->layout)};
  for (int i = 0; i < t->layout.rank; i++) t->axes[i] = d->axes[i];
  add_fields(c, d, t);
  return tensor_finish(c, t) ? t : NULL;
}

// The factors that steps have multiplied up must still be sizes.
static bool check_factors(checker *c, const draft *d, location where) {
  bool fits = true;
  for (int i = 0; i < d->layout.rank; i++)
    fits &= d->axes[i].extent.factor >= 0 &&
            shape_span_bytes(d->axes[i].stride.factor, d->result->source->dtype, 1) >= 0;
  for (size_t i = 0; i < d->result->offsets.count; i++)
    fits &= shape_span_bytes(d->result->offsets.items[i].factor, d->result->source->dtype, 1) >= 0;
  return fits || checker_error(c, where, "this makes the view too large");
}

static bool apply_steps(checker *c, draft *d, const ast_type *chain) {
  for (size_t i = 0; i < chain->path.count; i++) {
    text_separate(&d->recipe, ".");
    text_add(&d->recipe, chain->path.items[i]->text);
  }
  bool ok = chain->calls.count <= LIMIT_VIEW_STEPS ||
            checker_error(c, chain->calls.items[LIMIT_VIEW_STEPS]->where,
                          "a view has at most %d steps", LIMIT_VIEW_STEPS);
  for (size_t i = 0; ok && i < chain->calls.count; i++)
    ok = view_apply_step(c, d, chain->calls.items[i]) &&
         check_factors(c, d, chain->calls.items[i]->where);
  d->result->recipe = text_finish(&d->recipe, c->memory);
  if (d->start) LIST_PUSH(c->memory, d->result->offsets, formula_constant(d->start));
  return ok;
}

bool check_view(checker *c, const ast_declaration *written, declaration *result) {
  const type *target = written->to.count ? scope_tensor(c, written->to) : NULL;
  const type *source = scope_tensor(c, written->type->path);
  if (!source || (written->to.count && !target)) return false;

  draft d = {POOL_NEW(c->memory, view), source->layout, .slack = view_tail_of(source)};
  d.result->source = source;
  for (int i = 0; i < d.layout.rank; i++) d.axes[i] = source->axes[i];
  if (!apply_steps(c, &d, written->type)) return false;
  if (target &&
      !view_take_type(c, &d, target, ast_names_location(written->to), start_alignment(&d)))
    return false;
  result->kind = DECLARATION_VIEW;
  result->view = d.result;
  result->type = target ? target : make_type(c, &d, result->id);
  return result->type && c_names_claim(c, &result->id, OWNER_VIEW);
}
