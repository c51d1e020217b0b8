#include "sema/view_typed.h"

#include <shape/detail/algebra.h>

typedef struct {
  draft *d;
  shape_layout layout; // the draft's
  const type *target;
  location where;
  binding fields[2 * SHAPE_MAX_RANK]; // the view's value for each field of the target
} comparison;

PRINTF_LIKE(2, 3) static bool differ(const comparison *p, const char *format, ...) {
  const char *name = p->target->id.name;
  text reason = {0};
  va_list arguments;
  va_start(arguments, format);
  text_vformat(&reason, format, arguments);
  va_end(arguments);
  checker_error(p->d->c, p->where, "this view is no '%s': %s", name, reason.bytes);
  diagnostics_note(p->d->c->report, p->target->id.where, "'%s' is declared here", name);
  text_free(&reason);
  return false;
}

static const char *dtype_name(const type *t) {
  return t->has_open_dtype ? "of a type that is known only at run time"
                           : shape_dtype_name(t->dtype);
}

static bool dtypes_agree(const comparison *p) {
  const type *source = p->d->result->source;
  if (p->target->has_open_dtype) return true;
  if (!source->has_open_dtype && source->dtype == p->target->dtype) return true;
  return differ(p, "its elements are %s, not %s", dtype_name(source), dtype_name(p->target));
}

static bool blocks_agree(const shape_layout *a, const shape_layout *b) {
  if (a->block_count != b->block_count) return false;
  for (int i = 0; i < a->block_count; i++)
    if (a->block[i].axis != b->block[i].axis || a->block[i].size != b->block[i].size ||
        a->block[i].stride != b->block[i].stride)
      return false;
  return true;
}

static bool report_axis(const comparison *p, int i, const char *what, formula has, formula wanted) {
  return differ(p, "its axis '%s' has %s %s, not %s", p->d->axes[i].name, what,
                draft_show(p->d, has), draft_show(p->d, wanted));
}

static bool uses_stride(const comparison *p, int i) {
  formula extent = p->d->axes[i].extent;
  bool is_one_group = formula_is_constant(extent) && extent.constant <= draft_group(p->d, i);
  return !is_one_group && !draft_is_empty(p->d);
}

// A field that stands for an open size takes only that size. Where -D has fixed it, the target's
// accessors use the number and not the field, so the view must have that number.
static bool size_agrees(const comparison *p, const field *f, formula has) {
  pool *memory = p->d->c->memory;
  formula fixed = formula_fixed(memory, *f->size);
  bool agrees = formula_agree(memory, has, *f->size) &&
                (!formula_is_constant(fixed) || draft_require_equal(p->d, f->axis, has, fixed));
  return agrees || report_axis(p, f->axis, f->is_stride ? "stride" : "extent", has, *f->size);
}

// Each field of the target takes the view's value.
static bool bind_field(comparison *p, size_t number) {
  pool *memory = p->d->c->memory;
  const field *f = &p->target->fields.items[number];
  const axis *a = &p->d->axes[f->axis];
  formula has = f->is_stride ? a->stride : a->extent;
  if (f->is_stride && a->is_flipped != p->target->axes[f->axis].is_flipped)
    return differ(p, "its axis '%s' is %s", a->name, a->is_flipped ? "flipped" : "not flipped");
  bool matters = !f->is_stride || uses_stride(p, f->axis);
  if (f->size && matters && !size_agrees(p, f, has)) return false;
  p->fields[number] = (binding){f->name, has};
  LIST_PUSH(memory, p->d->result->bindings, (binding){f->name, formula_fixed(memory, has)});
  return true;
}

static bool formulas_agree(const comparison *p, int i, const char *what, formula has,
                           formula wanted) {
  formula_substitute(p->d->c->memory, wanted, p->fields, p->target->fields.count, &wanted);
  return draft_agree(p->d, i, has, wanted) || report_axis(p, i, what, has, wanted);
}

// What follows from the target's fields must then be the view's too.
static bool axes_agree(comparison *p) {
  const axis *has = p->d->axes, *wanted = p->target->axes;
  for (size_t i = 0; i < p->target->fields.count; i++)
    if (!bind_field(p, i)) return false;
  for (int i = 0; i < p->d->rank; i++)
    if (!formulas_agree(p, i, "extent", has[i].extent, wanted[i].open_extent)) return false;
  for (int i = 0; i < p->d->rank; i++)
    if (uses_stride(p, i) && !formulas_agree(p, i, "stride", has[i].stride, wanted[i].open_stride))
      return false;
  return true;
}

static bool has_only_numbers(const draft *d) {
  for (int i = 0; i < d->rank; i++)
    if (!formula_is_constant(d->axes[i].extent) || !formula_is_constant(d->axes[i].stride))
      return false;
  return true;
}

// The bytes of the target when it has the view's extents and elements; -1 if they are too many.
static int64_t target_bytes(const comparison *p) {
  const type *target = p->target;
  if (!type_is_handle(target)) return target->bytes;
  shape_layout made;
  int64_t stored = shape_layout_span(&p->layout);
  if (target->arrangement &&
      shape_layout_arrange(&made, p->layout.extent, p->layout.rank, target->arrangement, &stored))
    return -1;
  int64_t align = target->kind == TYPE_VIEW ? 1 : target->align;
  return shape_span_bytes(stored, p->d->result->source->dtype, align);
}

// The target's padding after its last element must lie inside the source too. With run-time sizes
// on both sides, that is the padding that views of the target count on.
static bool padding_fits(const comparison *p) {
  if (!has_only_numbers(p->d))
    return view_tail_of(p->target) <= p->d->slack ||
           differ(p, "that has padding after its last element, which the source may lack");
  int64_t bytes = target_bytes(p);
  if (bytes < 0) return differ(p, "that would be too large");
  int64_t elements = shape_checked_add(shape_layout_span(&p->layout), p->d->slack);
  int64_t room = shape_span_bytes(elements, p->d->result->source->dtype, 1);
  return bytes <= room || room < 0 ||
         differ(p, "that takes %lld bytes, and the source may end after %lld", (long long)bytes,
                (long long)room);
}

bool view_take_type(draft *d, const type *target, location where) {
  comparison p = {.d = d, .layout = draft_layout(d), .target = target, .where = where};
  if (!dtypes_agree(&p)) return false;
  if (d->rank != target->layout.rank)
    return differ(&p, "its rank is %d, not %d", d->rank, target->layout.rank);
  if (!blocks_agree(&p.layout, &target->layout)) return differ(&p, "its blocks differ");
  if (!axes_agree(&p)) return false;
  int64_t align = draft_alignment(d);
  if (align < target->align)
    return differ(&p, "its start is aligned to %lld bytes, not %lld", (long long)align,
                  (long long)target->align);
  return padding_fits(&p);
}
