// Conversions: the two sides must have the same axes, and the destination's elements be distinct.
#include "sema/convert.h"

#include "sema/c_names.h"
#include "sema/scope.h"

#include <shape/detail/algebra.h>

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

static bool match_axes(checker *c, conversion *k, location where) {
  for (int i = 0; i < k->to->layout.rank; i++) {
    const axis *to = &k->to->axes[i];
    k->from_axis[i] = axes_find(k->from->axes, k->from->layout.rank, to->name);
    const axis *from = &k->from->axes[k->from_axis[i]];
    if (!formula_is_constant(from->extent) || !formula_is_constant(to->extent) ||
        from->extent.factor == to->extent.factor)
      continue;
    checker_error(c, where, "axis '%s' has extent %lld in '%s' but %lld in '%s'", to->name,
                  (long long)from->extent.factor, k->from->id.name, (long long)to->extent.factor,
                  k->to->id.name);
    diagnostics_note(c->report, to->where, "the destination's axis is declared here");
    return false;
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

bool check_convert(checker *c, const ast_declaration *written, declaration *result) {
  conversion *k = POOL_NEW(c->memory, conversion);
  location from = ast_names_location(written->from), to = ast_names_location(written->to);
  k->from = scope_tensor(c, written->from);
  k->to = scope_tensor(c, written->to);
  if (!k->from || !k->to || !has_axes_of(c, k->to, k->from, to) ||
      !has_axes_of(c, k->from, k->to, from) || !match_axes(c, k, location_join(from, to)))
    return false;
  if (surely_overlaps(k->to)) {
    checker_error(c, to, "the elements of '%s' overlap, so it cannot be a destination",
                  k->to->id.name);
    diagnostics_note(c->report, k->to->id.where, "it is declared here");
    return false;
  }
  result->kind = DECLARATION_CONVERT;
  result->conversion = k;
  return c_names_claim(c, &result->id, OWNER_CONVERT);
}
