// Views: applies the steps to a draft of the source, then makes a type of it or gives it one.
#include "sema/view.h"

#include "sema/axes.h"
#include "sema/c_names.h"
#include "sema/scope.h"
#include "sema/tensor.h"
#include "sema/view_packed.h"
#include "sema/view_steps.h"
#include "sema/view_typed.h"

// Gives the new type a field that `_of` sets to `value`.
static formula add_field(const draft *d, type *t, int i, bool is_stride, formula value) {
  formula own = tensor_add_field(d->c, t, i, is_stride, &value);
  LIST_PUSH(d->c->memory, d->result->bindings,
            (binding){formula_only_term(own)->name, formula_fixed(d->c->memory, value)});
  return own;
}

// Each run-time extent becomes a field. A run-time stride is written in terms of those fields if it
// can be, so that later views can still prove that it follows from them.
static void add_fields(const draft *d, type *t) {
  binding own[SHAPE_MAX_RANK];
  size_t own_count = 0;
  for (int i = 0; i < d->rank; i++) {
    formula extent = d->axes[i].extent;
    if (formula_is_constant(extent)) continue;
    t->axes[i].extent = add_field(d, t, i, false, extent);
    const term *only = formula_only_term(extent);
    if (only && only->name) own[own_count++] = (binding){only->name, t->axes[i].extent};
  }
  for (int i = 0; i < d->rank; i++) {
    formula *stride = &t->axes[i].stride;
    bool follows = formula_substitute(d->c->memory, d->axes[i].stride, own, own_count, stride) &&
                   !formula_uses(*stride, TERM_OPEN);
    if (!follows) *stride = add_field(d, t, i, true, d->axes[i].stride);
  }
}

static const type *make_type(const draft *d, identity id) {
  const type *source = d->result->source;
  type *t = POOL_NEW(d->c->memory, type);
  *t = (type){TYPE_VIEW,
              id,
              .align = draft_alignment(d),
              .dtype = source->dtype,
              .has_open_dtype = source->has_open_dtype,
              .layout = draft_layout(d)};
  t->span = shape_layout_span(&t->layout);
  for (int i = 0; i < d->rank; i++) t->axes[i] = d->axes[i];
  add_fields(d, t);
  return tensor_finish(d->c, t) ? t : NULL;
}

static bool apply_steps(draft *d, const ast_type *chain) {
  for (size_t i = 0; i < chain->path.count; i++) {
    text_separate(&d->recipe, ".");
    text_add(&d->recipe, chain->path.items[i]->text);
  }
  bool ok = chain->calls.count <= LIMIT_VIEW_STEPS ||
            checker_error(d->c, chain->calls.items[LIMIT_VIEW_STEPS]->where,
                          "a view has at most %d steps", LIMIT_VIEW_STEPS);
  for (size_t i = 0; ok && i < chain->calls.count; i++)
    ok = view_apply_step(d, chain->calls.items[i]);
  d->result->recipe = text_finish(&d->recipe, d->c->memory);
  return ok;
}

// From here on the view's formulas are for the emitters, and so have what -D has fixed.
static void settle_start(const draft *d) {
  view *v = d->result;
  v->offset = draft_is_empty(d) ? formula_constant(0) : formula_fixed(d->c->memory, d->offset);
  for (size_t i = 0; i < v->arguments.count; i++)
    v->arguments.items[i].stride = formula_fixed(d->c->memory, v->arguments.items[i].stride);
}

bool check_view(checker *c, const ast_declaration *written, declaration *result) {
  const type *target = written->to.count ? scope_tensor(c, written->to) : NULL;
  const type *source = scope_tensor(c, written->type->path);
  if (!source || (written->to.count && !target)) return false;

  draft d = draft_start(c, source);
  if (!apply_steps(&d, written->type) || !view_keeps_blocks(&d, result->id.where)) return false;
  if (target && !view_take_type(&d, target, ast_names_location(written->to))) return false;
  settle_start(&d);
  result->kind = DECLARATION_VIEW;
  result->view = d.result;
  result->type = target ? target : make_type(&d, result->id);
  return result->type && c_names_claim(c, &result->id, OWNER_VIEW);
}
