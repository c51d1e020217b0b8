// Each step reads its arguments, states what it requires, and changes the draft's formulas. It also
// adds itself to the recipe, which is the view as written, with constants worked out.
//
// The runtime takes the same steps on numbers, in runtime/src/steps.c. A test takes random chains
// of them both ways, and compares both with NumPy.
#include "sema/view_steps.h"

#include "sema/axes.h"
#include "sema/calls.h"
#include "sema/expression.h"
#include "sema/scope.h"
#include "sema/view_packed.h"

#include <string.h>

static const formula ZERO = {.constant = 0}, ONE = {.constant = 1};

static axis new_axis(const token *name, formula extent, const axis *like) {
  return (axis){name->text, .where = name->where, .extent = extent, .stride = like->stride,
                .is_flipped = like->is_flipped};
}

// Refuses the name of axis `i` if another axis has it.
static bool is_distinct(const draft *d, int i, const token *name) {
  return tensor_new_axis(d->c, d->axes, i, name) &&
         tensor_new_axis(d->c, d->axes + i + 1, d->rank - i - 1, name);
}

static bool is_unblocked(const draft *d, int i, location where) {
  if (!d->blocks[i]) return true;
  return checker_error(d->c, where,
                       "axis '%s' is blocked; it can only be permuted, renamed, fixed with '.at' "
                       "or sliced at whole blocks",
                       d->axes[i].name);
}

static bool too_large(const draft *d, location where) {
  return checker_error(d->c, where, "this makes the view too large");
}

static bool out_of_range(const draft *d, int i, location where, const char *what,
                         const char *amount) {
  checker_error(d->c, where, "%s%s is out of range for axis '%s' of extent %s", what, amount,
                d->axes[i].name, draft_show(d, d->axes[i].extent));
  diagnostics_note(d->c->report, d->axes[i].where, "the axis is declared here");
  return false;
}

// Reads a number or an expression in open constants, and adds it to the recipe.
static bool read_size(draft *d, const ast_expression *written, int64_t least, const char *what,
                      formula *size) {
  if (!expression_size(d->c, written, least, what, size)) return false;
  if (!formula_is_constant(*size)) d->result->takes_sizes = true;
  text_add(&d->recipe, draft_show(d, *size));
  return true;
}

// The same for an extent, which may also be `?`: an argument of `_of` that is called `name`.
static bool read_length(draft *d, const ast_expression *written, const char *what, const char *name,
                        formula *length) {
  if (written->kind != AST_UNKNOWN) return read_size(d, written, 0, what, length);
  text_add(&d->recipe, "?");
  *length = draft_add_length(d, name);
  return true;
}

// The axis that an argument without a label names; -1 after an error.
static int read_axis(draft *d, const ast_argument *argument, const char *usage) {
  const token *name = argument_name(d->c, argument, usage);
  if (!name) return -1;
  text_add(&d->recipe, name->text);
  return scope_axis(d->c, d->axes, d->rank, name);
}

// Steps that take `axis: value` arguments, one argument at a time.

static bool step_at(draft *d, int i, const ast_expression *value) {
  formula extent = d->axes[i].extent, index;
  bool is_argument = value->kind == AST_UNKNOWN;
  if (is_argument) {
    text_add(&d->recipe, "?");
    index = draft_add_index(d, i, extent);
  } else if (!read_size(d, value, 0, "an index", &index)) {
    return false;
  }
  if (!draft_require_below(d, i, index, extent))
    return out_of_range(d, i, value->where, "index ", is_argument ? "?" : draft_show(d, index));
  if (!is_argument) draft_keep(d, i, index, index);
  return draft_splice(d, i, 1, 0, value->where);
}

static bool require_whole_blocks(draft *d, int i, formula index) {
  formula group = formula_constant(draft_group(d, i));
  return draft_require_equal(d, i, formula_apply(d->c->memory, TERM_REMAINDER, index, group), ZERO);
}

// A block that was cut short would pass its other elements off as padding, which a conversion
// zeroes. The axis's own end may lie inside a block.
static bool check_slice_of_blocks(draft *d, int i, formula begin, formula end, location where) {
  bool ends_with_axis = formula_agree(d->c->memory, end, d->axes[i].extent);
  bool is_whole = require_whole_blocks(d, i, begin) &&
                  (ends_with_axis ? draft_agree(d, i, end, d->axes[i].extent)
                                  : require_whole_blocks(d, i, end));
  return is_whole || checker_error(d->c, where,
                                   "axis '%s' is blocked; a slice of it starts and ends at "
                                   "multiples of %lld, or at the axis's own end",
                                   d->axes[i].name, (long long)draft_group(d, i));
}

static bool step_slice(draft *d, int i, const ast_expression *value) {
  pool *memory = d->c->memory;
  if (value->kind != AST_RANGE) return call_misused(d->c, value->where, ".slice(h: 16..208)");
  formula extent = d->axes[i].extent, begin = ZERO, end = extent;
  size_t shown_from = d->recipe.length;
  if (value->left && !read_size(d, value->left, 0, "the start of a range", &begin)) return false;
  text_add(&d->recipe, "..");
  formula fixed_begin = formula_fixed(memory, begin);
  int64_t least = formula_is_constant(fixed_begin) ? fixed_begin.constant : 0;
  if (value->right && !read_size(d, value->right, least, "the end of this range", &end))
    return false;
  if (!draft_require_at_most(d, i, end, extent))
    return out_of_range(d, i, value->where, "", d->recipe.bytes + shown_from);
  bool starts_inside = formula_equal(begin, end) || draft_require_at_most(d, i, begin, end);
  if (!starts_inside) return out_of_range(d, i, value->where, "", d->recipe.bytes + shown_from);
  if (d->blocks[i] && !check_slice_of_blocks(d, i, begin, end, value->where)) return false;
  formula length = formula_subtract(memory, end, begin);
  if (!formula_is(length, 0)) draft_keep(d, i, begin, formula_plus(end, -1));
  d->axes[i].extent = length;
  return true;
}

// How many places a run of `length` has on axis `i`.
static formula count_places(const draft *d, int i, formula length) {
  return formula_plus(formula_subtract(d->c->memory, d->axes[i].extent, length), 1);
}

static bool step_window(draft *d, int i, const ast_expression *value) {
  static const char what[] = "the length of a window";
  if (!is_unblocked(d, i, value->where)) return false;
  formula extent = d->axes[i].extent, length, start;
  if (value->kind == AST_UNKNOWN) { // the start comes before the length
    start = draft_add_index(d, i, formula_plus(extent, 1));
    read_length(d, value, what, pool_format(d->c->memory, "%s_length", d->axes[i].name), &length);
  } else {
    if (!read_size(d, value, 0, what, &length)) return false;
    start = draft_add_index(d, i, count_places(d, i, length));
  }
  // With a number for the length, the check of the start also finds an axis that is too short.
  bool is_number = formula_is_constant(formula_fixed(d->c->memory, length));
  if ((!is_number && !draft_require_at_most(d, i, length, extent)) ||
      !draft_require_below(d, i, start, count_places(d, i, length)))
    return out_of_range(d, i, value->where, "a window of ", draft_show(d, length));
  d->axes[i].extent = length;
  return true;
}

static bool step_every(draft *d, int i, const ast_expression *value) {
  pool *memory = d->c->memory;
  axis *a = &d->axes[i];
  formula step;
  if (!read_size(d, value, 1, "a step", &step) || !is_unblocked(d, i, value->where)) return false;
  if (!view_keeps_rows(d, i, "every", value->where)) return false;
  formula extent = formula_apply(memory, TERM_CEIL_DIV, a->extent, step);
  formula stride = formula_multiply(memory, a->stride, step);
  if (!formula_is_constant(step)) {
    formula distance = formula_times(memory, stride, a->is_flipped ? -1 : 1);
    if (!draft_require_size(d, i, formula_plus(step, -1)) || !draft_require_size(d, i, distance))
      return too_large(d, value->where);
  }
  draft_keep(d, i, ZERO, formula_multiply(memory, formula_plus(extent, -1), step));
  a->extent = extent;
  a->stride = stride;
  return true;
}

// Steps that take their arguments together.

static bool step_flip(draft *d, const ast_call *step, const char *usage) {
  unsigned seen = 0;
  for (size_t j = 0; j < step->arguments.count; j++) {
    const token *name = argument_name(d->c, &step->arguments.items[j], usage);
    if (!name) return false;
    int i = argument_axis(d->c, &(ast_argument){name, NULL}, d->axes, d->rank, usage, &seen);
    if (i < 0 || !is_unblocked(d, i, name->where)) return false;
    if (!view_keeps_rows(d, i, "flip", name->where)) return false;
    text_format(&d->recipe, "%s%s", j ? ", " : "", name->text);
    axis *a = &d->axes[i];
    draft_move(d, i, formula_plus(a->extent, -1));
    a->stride = formula_times(d->c->memory, a->stride, -1);
    a->is_flipped = !a->is_flipped && !formula_is(a->stride, 0);
    d->result->has_flip = true;
  }
  return true;
}

static bool step_slide(draft *d, const ast_call *step, const char *usage) {
  if (step->arguments.count != 2 || !step->arguments.items[1].label)
    return call_misused(d->c, step->where, usage);
  const ast_argument *run = &step->arguments.items[1];
  int i = read_axis(d, &step->arguments.items[0], usage);
  if (i < 0 || !is_unblocked(d, i, step->arguments.items[0].value->where)) return false;
  if (!view_keeps_rows(d, i, "slide", step->arguments.items[0].value->where)) return false;
  formula length;
  text_format(&d->recipe, ", %s: ", run->label->text);
  if (!tensor_new_axis(d->c, d->axes, d->rank, run->label) ||
      !read_size(d, run->value, 0, "the length of a run", &length))
    return false;
  if (!draft_require_at_most(d, i, length, d->axes[i].extent))
    return out_of_range(d, i, run->value->where, "a run of ", draft_show(d, length));
  if (!draft_splice(d, d->rank, 0, 1, step->where)) return false;
  d->axes[d->rank - 1] = new_axis(run->label, length, &d->axes[i]);
  d->axes[i].extent = count_places(d, i, length);
  return true;
}

static bool step_permute(draft *d, const ast_call *step, const char *usage) {
  (void)usage;
  int order[SHAPE_MAX_RANK];
  if (!call_axis_order(d->c, step, d->axes, d->rank, order)) return false;
  const draft old = *d;
  for (int i = 0; i < d->rank; i++) {
    d->axes[i] = old.axes[order[i]];
    d->blocks[i] = old.blocks[order[i]];
    text_format(&d->recipe, "%s%s", i ? ", " : "", d->axes[i].name);
  }
  return true;
}

// All at once, so that two axes can trade names.
static bool step_rename(draft *d, const ast_call *step, const char *usage) {
  const token *names[SHAPE_MAX_RANK] = {0};
  unsigned seen = 0;
  for (size_t j = 0; j < step->arguments.count; j++) {
    const ast_argument *argument = &step->arguments.items[j];
    if (!argument->label) return call_misused(d->c, argument->value->where, usage);
    const token *old = argument_name(d->c, &(ast_argument){NULL, argument->value}, usage);
    if (!old) return false;
    int i = argument_axis(d->c, &(ast_argument){old, NULL}, d->axes, d->rank, usage, &seen);
    if (i < 0) return false;
    names[i] = argument->label;
    text_format(&d->recipe, "%s%s: %s", j ? ", " : "", names[i]->text, old->text);
  }
  for (int i = 0; i < d->rank; i++)
    if (names[i]) d->axes[i] = new_axis(names[i], d->axes[i].extent, &d->axes[i]);
  for (int i = 0; i < d->rank; i++)
    if (names[i] && !is_distinct(d, i, names[i])) return false;
  return true;
}

// The first of the `count` neighbouring axes that `.collapse` names; -1 after an error.
static int read_neighbours(draft *d, const ast_call *step, size_t count, const char *usage) {
  int first = -1;
  for (size_t j = 0; j < count; j++) {
    location where = step->arguments.items[j].value->where;
    int i = read_axis(d, &step->arguments.items[j], usage);
    if (i < 0) return -1;
    if (j == 0) first = i;
    if (i != first + (int)j) {
      checker_error(d->c, where, "axis '%s' does not come right after '%s'; permute the axes first",
                    d->axes[i].name, d->axes[first + (int)j - 1].name);
      return -1;
    }
    if (!is_unblocked(d, i, step->where)) return -1;
    text_add(&d->recipe, ", ");
  }
  return first;
}

// From the inside out, each stride must step over all that is joined so far. That of an axis of
// extent 1 is never used.
static bool join_axes(draft *d, const ast_call *step, int first, int count, axis *joined) {
  pool *memory = d->c->memory;
  for (int i = first + count - 1; i >= first; i--) {
    const axis *a = &d->axes[i];
    if (formula_is(a->extent, 1)) continue;
    if (formula_is(joined->extent, 1)) {
      joined->stride = a->stride;
      joined->is_flipped = a->is_flipped;
    }
    formula needed = formula_multiply(memory, joined->stride, joined->extent);
    if (!draft_is_empty(d) && !draft_agree(d, i, a->stride, needed))
      return checker_error(
          d->c, step->arguments.items[i - first].value->where,
          "no single stride describes these axes: '%s' has stride %s, but needs %s", a->name,
          draft_show(d, a->stride), draft_show(d, needed));
    joined->extent = formula_multiply(memory, joined->extent, a->extent);
  }
  return true;
}

static bool step_collapse(draft *d, const ast_call *step, const char *usage) {
  size_t count = step->arguments.count - 1;
  const ast_argument *last = &step->arguments.items[count];
  if (count == 0 || !last->label || strcmp(last->label->text, "as") != 0)
    return call_misused(d->c, step->where, usage);
  const token *name = argument_name(d->c, &(ast_argument){NULL, last->value}, usage);
  int first = name ? read_neighbours(d, step, count, usage) : -1;
  if (first < 0) return false;
  text_format(&d->recipe, "as: %s", name->text);

  axis joined = new_axis(name, ONE, &d->axes[first + (int)count - 1]);
  if (!join_axes(d, step, first, (int)count, &joined)) return false;
  draft_splice(d, first, (int)count, 1, step->where);
  d->axes[first] = joined;
  return is_distinct(d, first, name);
}

// Reads the extents that axis `i` is split into, which must multiply to its own.
static bool read_parts(draft *d, int i, const ast_call *step, const char *usage, formula *extents) {
  formula whole = ONE;
  for (size_t j = 1; j < step->arguments.count; j++) {
    const ast_argument *part = &step->arguments.items[j];
    formula *extent = &extents[j - 1];
    if (!part->label) return call_misused(d->c, part->value->where, usage);
    text_format(&d->recipe, ", %s: ", part->label->text);
    if (!read_length(d, part->value, "an extent", part->label->text, extent)) return false;
    draft_require_size(d, i, *extent);
    // A zero also clears an earlier overflow, as in shape_count.
    bool is_zero = formula_is(*extent, 0);
    whole = is_zero ? ZERO : formula_multiply(d->c->memory, whole, *extent);
  }
  if (formula_fixed(d->c->memory, whole).fault) return too_large(d, step->where);
  return draft_require_equal(d, i, whole, d->axes[i].extent) ||
         checker_error(d->c, step->where, "the parts multiply to %s, but '%s' has extent %s",
                       draft_show(d, whole), d->axes[i].name, draft_show(d, d->axes[i].extent));
}

static bool step_split(draft *d, const ast_call *step, const char *usage) {
  int i = read_axis(d, &step->arguments.items[0], usage);
  if (i < 0 || !is_unblocked(d, i, step->where)) return false;
  if (step->arguments.count < 2) return call_misused(d->c, step->where, usage);
  if (step->arguments.count - 1 > SHAPE_MAX_RANK)
    return checker_error(d->c, step->where, "the rank is at most %d", SHAPE_MAX_RANK);
  const ast_argument *parts = step->arguments.items + 1;
  int count = (int)step->arguments.count - 1;
  formula extents[SHAPE_MAX_RANK];
  if (!read_parts(d, i, step, usage, extents)) return false;

  axis inner = d->axes[i];
  if (!draft_splice(d, i, 1, count, step->where)) return false;
  for (int j = count - 1; j >= 0; j--) {
    d->axes[i + j] = new_axis(parts[j].label, extents[j], &inner);
    if (!formula_is(extents[j], 0))
      inner.stride = formula_multiply(d->c->memory, inner.stride, extents[j]);
  }
  for (int j = count - 1; j >= 0; j--)
    if (!is_distinct(d, i + j, parts[j].label)) return false;
  return true;
}

// The new axes stand in the order written.
static bool step_broadcast(draft *d, const ast_call *step, const char *usage) {
  for (size_t j = 0; j < step->arguments.count; j++) {
    const ast_argument *argument = &step->arguments.items[j];
    formula extent;
    if (!argument->label) return call_misused(d->c, argument->value->where, usage);
    text_format(&d->recipe, "%s%s: ", j ? ", " : "", argument->label->text);
    if (!tensor_new_axis(d->c, d->axes, d->rank, argument->label) ||
        !read_size(d, argument->value, 0, "an extent", &extent) ||
        !draft_splice(d, (int)j, 0, 1, step->where))
      return false;
    d->axes[j] = new_axis(argument->label, extent, &(axis){.stride = ZERO});
    draft_require_size(d, (int)j, extent);
  }
  return true;
}

typedef struct {
  const char *name, *usage;
  bool (*each)(draft *d, int i, const ast_expression *value);
  bool (*whole)(draft *d, const ast_call *step, const char *usage);
} step_kind;

static const step_kind step_kinds[] = {
    {"at", ".at(c: 0)", step_at, NULL},
    {"slice", ".slice(h: 16..208)", step_slice, NULL},
    {"window", ".window(h: 3)", step_window, NULL},
    {"every", ".every(w: 2)", step_every, NULL},
    {"flip", ".flip(w)", NULL, step_flip},
    {"slide", ".slide(t, n: 400)", NULL, step_slide},
    {"permute", ".permute(h, w, c)", NULL, step_permute},
    {"rename", ".rename(new: old)", NULL, step_rename},
    {"collapse", ".collapse(h, w, as: pixel)", NULL, step_collapse},
    {"split", ".split(dim, head: 8, d: 64)", NULL, step_split},
    {"broadcast", ".broadcast(n: 8)", NULL, step_broadcast},
};

static bool apply_each(draft *d, const ast_call *step, const step_kind *kind) {
  unsigned seen = 0;
  for (size_t j = 0; j < step->arguments.count; j++) {
    const ast_argument *argument = &step->arguments.items[j];
    int rank = d->rank;
    int i = argument_axis(d->c, argument, d->axes, rank, kind->usage, &seen);
    if (i < 0) return false;
    text_format(&d->recipe, "%s%s: ", j ? ", " : "", d->axes[i].name);
    if (!kind->each(d, i, argument->value) || !draft_check_size(d, argument->value->where))
      return false;
    if (d->rank != rank) seen = 0; // the axis is gone, and the others have moved
  }
  return true;
}

static bool apply_kind(draft *d, const ast_call *step, const step_kind *kind) {
  if (step->arguments.count == 0 && kind->whole != step_permute)
    return call_misused(d->c, step->where, kind->usage);
  if (kind->each) return apply_each(d, step, kind);
  return kind->whole(d, step, kind->usage) && draft_check_size(d, step->where);
}

bool view_apply_step(draft *d, const ast_call *step) {
  spelling search = {.word = step->name->text};
  for (const step_kind *kind = step_kinds; kind < step_kinds + COUNT_OF(step_kinds); kind++) {
    spelling_consider(&search, kind->name);
    if (strcmp(kind->name, search.word) != 0) continue;
    text_format(&d->recipe, ".%s(", kind->name);
    if (!apply_kind(d, step, kind)) return false;
    text_add(&d->recipe, ")");
    return true;
  }
  const char *known = "; there are at, slice, window, every, flip, slide, permute, rename, "
                      "collapse, split and broadcast";
  return checker_error(d->c, step->name->where, "unknown view step '%s'%s", search.word,
                       search.best ? checker_hint(d->c, &search) : known);
}
