// What a conversion with `?` checks before it writes. These are the checks of shape_copy, in its
// order and with its statuses, less all that the types already settle.
#include "header/convert.h"

#include "plan/convert_sides.h"

#include <shape/detail/traits.h>

// Conditions in C. Each is "" where it cannot hold.
typedef struct {
  const char *negative;     // an extent is below 0
  const char *mismatch;     // two extents differ
  const char *out_of_range; // the source does not fit where `pad` puts it
  const char *crowded;      // the destination's elements may overlap
  const char *dst_empty;
} refusals;

static const char *dst_text(emitter *e, formula f) {
  return formula_whole_text(e->memory, f, "dst->");
}

static const char *src_text(emitter *e, formula f) {
  return formula_whole_text(e->memory, f, "src->");
}

static const char *plain_text(emitter *e, formula f) {
  return formula_whole_text(e->memory, f, "");
}

static formula src_extent(const conversion *k, int index) {
  return k->from->axes[k->from_axis[index]].extent;
}

static void add_comparison(text *out, const char *joint, const char *a, const char *relation,
                           const char *b) {
  text_separate(out, joint);
  text_format(out, "%s %s %s", a, relation, b);
}

// Compares each open extent of a side with 0.
static void add_extents(emitter *e, text *out, const type *t, const char *handle, const char *joint,
                        const char *relation) {
  for (const axis *a = t->axes; a < t->axes + t->layout.rank; a++)
    if (!formula_is_constant(a->extent))
      add_comparison(out, joint, formula_whole_text(e->memory, a->extent, handle), relation, "0");
}

static void add_fit(emitter *e, text *out, const conversion *k, int index) {
  formula to = k->to->axes[index].extent, from = src_extent(k, index), start = k->start[index];
  bool are_constants = formula_is_constant(to) && formula_is_constant(from);
  if (are_constants && formula_is_constant(start)) return;
  if (!formula_is_constant(start)) add_comparison(out, " || ", plain_text(e, start), "<", "0");
  if (formula_is(start, 0)) {
    add_comparison(out, " || ", src_text(e, from), ">", dst_text(e, to));
    return;
  }
  const char *spare = are_constants
                          ? plain_text(e, formula_subtract(e->memory, to, from))
                          : pool_format(e->memory, "%s - %s", dst_text(e, to), src_text(e, from));
  add_comparison(out, " || ", plain_text(e, start), ">", spare);
}

static refusals find_refusals(emitter *e, const conversion *k) {
  text negative = {0}, mismatch = {0}, out_of_range = {0}, crowded = {0}, dst_empty = {0};
  add_extents(e, &negative, k->to, "dst->", " || ", "<");
  add_extents(e, &negative, k->from, "src->", " || ", "<");
  for (int i = 0; i < k->to->layout.rank; i++) {
    formula to = k->to->axes[i].extent, from = src_extent(k, i);
    if (conversion_pads(k, i))
      add_fit(e, &out_of_range, k, i);
    else if (!formula_is_constant(to) || !formula_is_constant(from))
      add_comparison(&mismatch, " || ", src_text(e, from), "!=", dst_text(e, to));
  }
  for (size_t i = 0; i < k->plan->gaps.count; i++) {
    const convert_gap *gap = &k->plan->gaps.items[i];
    add_comparison(&crowded, " || ", plain_text(e, gap->stride), "<", plain_text(e, gap->least));
  }
  add_extents(e, &dst_empty, k->to, "dst->", " || ", "==");
  return (refusals){text_finish(&negative, e->memory), text_finish(&mismatch, e->memory),
                    text_finish(&out_of_range, e->memory), text_finish(&crowded, e->memory),
                    text_finish(&dst_empty, e->memory)};
}

// The condition that the source has elements, given that the destination has.
static const char *reads_source(emitter *e, const conversion *k) {
  if (type_is_empty(k->from)) return "false";
  text out = {0};
  for (int i = 0; i < k->to->layout.rank; i++)
    if (conversion_pads(k, i) && !formula_is_constant(src_extent(k, i)))
      add_comparison(&out, " && ", src_text(e, src_extent(k, i)), ">", "0");
  return out.length ? text_finish(&out, e->memory) : "true";
}

static bool have_equal_blocks(const shape_layout *a, const shape_layout *b) {
  if (a->block_count != b->block_count) return false;
  for (int i = 0; i < a->block_count; i++) {
    const shape_block *x = &a->block[i], *y = &b->block[i];
    if (x->axis != y->axis || x->size != y->size || x->stride != y->stride) return false;
  }
  return true;
}

// False if the two can never be equal. Otherwise adds the condition that they are, if there is one.
static bool add_equality(emitter *e, text *out, formula a, formula b) {
  if (formula_equal(a, b)) return true;
  if (formula_is_constant(formula_subtract(e->memory, a, b))) return false;
  add_comparison(out, " && ", plain_text(e, a), "==", plain_text(e, b));
  return true;
}

// The condition that two sides which start together are one tensor, so that nothing need be done.
// NULL if they never are.
static const char *same_tensor(emitter *e, const convert_sides *sides) {
  const conversion *k = sides->conversion;
  bool may_be = k->to->dtype == k->from->dtype && !k->is_scaled &&
                have_equal_blocks(&sides->dst.guess, &sides->src.guess);
  text out = {0};
  text_add(&out, "status == SHAPE_OVERLAP");
  for (int i = 0; may_be && i < k->to->layout.rank; i++) {
    may_be = add_equality(e, &out, sides->dst.extent[i], sides->src.extent[i]);
    if (may_be && sides->dst.guess.extent[i] > 1)
      may_be = add_equality(e, &out, sides->dst.stride[i], sides->src.stride[i]);
  }
  const char *condition = text_finish(&out, e->memory);
  return may_be ? condition : NULL;
}

// The offset of a side's lowest element, which a flip puts below its first.
static formula lowest_offset(emitter *e, const convert_side *side) {
  formula lowest = formula_constant(0);
  for (int i = 0; i < side->guess.rank; i++) {
    if (side->guess.stride[i] >= 0) continue;
    formula last = formula_plus(side->extent[i], -1);
    lowest = formula_add(e->memory, lowest, formula_multiply(e->memory, last, side->stride[i]));
  }
  return lowest;
}

static const char *address(emitter *e, const char *pointer, shape_dtype dtype, formula offset) {
  if (formula_is(offset, 0)) return pointer;
  const char *below = formula_text(e->memory, formula_times(e->memory, offset, -1), "");
  if (shape_dtype_is_packed(dtype))
    return pool_format(e->memory, "(%s - %s / %d)", pointer, below, shape_dtype_block(dtype));
  return pool_format(e->memory, "(%s - %s)", pointer, below);
}

// The alignment of what `pointer` points to. Only that of a quantised block is not its size.
static const char *alignment(emitter *e, const char *pointer, shape_dtype dtype) {
  if (shape_dtype_is_quantised(dtype))
    return pool_format(e->memory, "%d", shape_dtype_align(dtype));
  return pool_format(e->memory, "sizeof *%s", pointer);
}

static const char *side_arguments(emitter *e, const conversion *k) {
  return pool_format(e->memory, "to, %s, from, %s", alignment(e, "to", k->to->dtype),
                     alignment(e, "from", k->from->dtype));
}

// The condition that the sides have the same lowest element, or NULL if that is their first.
static const char *same_lowest(emitter *e, const convert_sides *sides) {
  formula dst = lowest_offset(e, &sides->dst), src = lowest_offset(e, &sides->src);
  const char *reads = reads_source(e, sides->conversion);
  bool are_first = formula_is(dst, 0) && formula_is(src, 0);
  if (are_first || dst.fault || src.fault || strcmp(reads, "false") == 0) return NULL;
  const char *guard = strcmp(reads, "true") == 0 ? "" : pool_format(e->memory, "%s && ", reads);
  return pool_format(e->memory, "%s(const void *)%s == %s", guard,
                     address(e, "to", sides->conversion->to->dtype, dst),
                     address(e, "from", sides->conversion->from->dtype, src));
}

static const char *null_arguments(const conversion *k) {
  return k->scale_axis >= 0 ? "!dst || !src || !scale" : "!dst || !src";
}

// A fixed type is its elements, and needs none of its functions to be reached.
static const char *data_of(emitter *e, const type *t, const char *name, const char *qualifier) {
  if (type_is_handle(t)) return pool_format(e->memory, "%s->data", name);
  return pool_format(e->memory, "(%s%s *)%s", qualifier, emit_element(t->dtype), name);
}

static const char *to_value(emitter *e, const conversion *k) {
  return data_of(e, k->to, "dst", "");
}

static const char *from_value(emitter *e, const conversion *k) {
  return data_of(e, k->from, "src", "const ");
}

// Writes a return of `status` under a condition, unless that is empty or NULL.
static void return_if(emitter *e, const char *condition, shape_status status) {
  enum { WIDTH = 100 };
  static const char *const names[] = {[SHAPE_OK] = "SHAPE_OK",
                                      [SHAPE_NEGATIVE] = "SHAPE_NEGATIVE",
                                      [SHAPE_OUT_OF_RANGE] = "SHAPE_OUT_OF_RANGE",
                                      [SHAPE_MISMATCH] = "SHAPE_MISMATCH",
                                      [SHAPE_OVERLAP] = "SHAPE_OVERLAP"};
  if (!condition || !*condition) return;
  size_t length = strlen("  if () return ;") + strlen(condition) + strlen(names[status]);
  text_format(e->out, "  if (%s)%sreturn %s;\n", condition, length > WIDTH ? "\n    " : " ",
              names[status]);
}

#include "convert_checks.inc"

void emit_convert_checks(emitter *e, const declaration *d) {
  const conversion *k = d->conversion;
  if (!conversion_returns_status(k)) {
    write_fixed_checks(e, d);
    return;
  }
  const convert_sides sides = convert_sides_of(e->memory, k, &(convert_case){0});
  const refusals r = find_refusals(e, k);
  write_argument_checks(e, k, &r);
  write_memory_checks(e, k, same_tensor(e, &sides), same_lowest(e, &sides));
}
