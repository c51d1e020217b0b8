// Typed views: proves that a view is a value of an existing type, wherever it starts.
#include "sema/view_steps.h"

#include <shape/detail/algebra.h>

typedef struct {
  checker *c;
  const draft *d;
  const type *target;
  location where;
} comparison;

PRINTF_LIKE(2, 3) static bool differ(const comparison *p, const char *format, ...) {
  text reason = {0};
  va_list arguments;
  va_start(arguments, format);
  text_vformat(&reason, format, arguments);
  va_end(arguments);
  checker_error(p->c, p->where, "this view is no '%s': %s", p->target->id.name, reason.bytes);
  diagnostics_note(p->c->report, p->target->id.where, "'%s' is declared here", p->target->id.name);
  text_free(&reason);
  return false;
}

static bool blocks_agree(const shape_layout *a, const shape_layout *b) {
  if (a->block_count != b->block_count) return false;
  for (int i = 0; i < a->block_count; i++)
    if (a->block[i].axis != b->block[i].axis || a->block[i].size != b->block[i].size ||
        a->block[i].stride != b->block[i].stride)
      return false;
  return true;
}

static bool formula_agrees(const comparison *p, int i, const char *what, formula has,
                           formula wanted) {
  pool *memory = p->c->memory;
  const view *v = p->d->result;
  formula_substitute(memory, wanted, v->bindings.items, v->bindings.count, &wanted);
  return formula_equal(has, wanted) ||
         differ(p, "its axis '%s' has %s %s, not %s", p->d->axes[i].name, what,
                formula_text(memory, has, ""), formula_text(memory, wanted, ""));
}

// Each `?` of the target takes the view's value. What follows from them must then be the view's
// too.
static bool axes_agree(const comparison *p) {
  const axis *axes = p->d->axes;
  for (size_t i = 0; i < p->target->fields.count; i++) {
    const field *f = &p->target->fields.items[i];
    LIST_PUSH(p->c->memory, p->d->result->bindings,
              (binding){f->name, f->is_stride ? axes[f->axis].stride : axes[f->axis].extent});
  }
  for (int i = 0; i < p->d->layout.rank; i++)
    if (!formula_agrees(p, i, "extent", axes[i].extent, p->target->axes[i].extent)) return false;
  for (int i = 0; i < p->d->layout.rank && shape_layout_span(&p->d->layout); i++) {
    bool is_unused = formula_is_constant(axes[i].extent) &&
                     axes[i].extent.factor <= shape_layout_group(&p->d->layout, i);
    if (!is_unused && !formula_agrees(p, i, "stride", axes[i].stride, p->target->axes[i].stride))
      return false;
  }
  return true;
}

// With a `?` on both sides, this is the padding that views of the target count on.
static bool tail_fits(const comparison *p) {
  return view_tail_of(p->target) <= p->d->slack ||
         differ(p, "that has padding after its last element, which the source may lack");
}

// The target's padding after its last element must lie inside the source too.
static bool padding_fits(const comparison *p) {
  const type *target = p->target;
  const shape_layout *layout = &p->d->layout;
  int64_t span = shape_layout_span(layout), bytes = target->bytes;
  if (type_is_handle(target)) {
    for (int i = 0; i < layout->rank; i++)
      if (!formula_is_constant(p->d->axes[i].extent) || !formula_is_constant(p->d->axes[i].stride))
        return tail_fits(p);
    shape_layout made;
    int64_t stored = span;
    if (target->arrangement &&
        shape_layout_arrange(&made, layout->extent, layout->rank, target->arrangement, &stored))
      stored = -1;
    bytes = shape_span_bytes(stored, target->dtype, target->kind == TYPE_VIEW ? 1 : target->align);
    if (bytes < 0) return differ(p, "that would be too large");
  }
  int64_t room = (span + p->d->slack) * shape_dtype_bytes(target->dtype);
  return bytes <= room || differ(p, "that takes %lld bytes, and the source may end after %lld",
                                 (long long)bytes, (long long)room);
}

bool view_take_type(checker *c, const draft *d, const type *target, location where, int64_t align) {
  const comparison p = {c, d, target, where};
  shape_dtype dtype = d->result->source->dtype;
  if (dtype != target->dtype)
    return differ(&p, "its elements are %s, not %s", shape_dtype_name(dtype),
                  shape_dtype_name(target->dtype));
  if (d->layout.rank != target->layout.rank)
    return differ(&p, "its rank is %d, not %d", d->layout.rank, target->layout.rank);
  if (!blocks_agree(&d->layout, &target->layout)) return differ(&p, "its blocks differ");
  if (!axes_agree(&p)) return false;
  if (align < target->align)
    return differ(&p, "its start is aligned to %lld bytes, not %lld", (long long)align,
                  (long long)target->align);
  return padding_fits(&p);
}
