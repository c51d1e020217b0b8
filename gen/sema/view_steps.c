// The steps of a view. The runtime's algebra takes each on a layout of stand-ins and supplies every
// constant. What depends on a `?` is followed beside it as a formula, and what cannot be known
// before run time becomes a check in the generated `_of`.
#include "sema/view_steps.h"

#include "sema/axes.h"
#include "sema/c_names.h"
#include "sema/calls.h"
#include "sema/expression.h"
#include "sema/scope.h"

#include <shape/detail/algebra.h>
#include <string.h>

// Takes the constants from the layout, and restores the stand-ins for the rest.
static void settle(draft *d) {
  for (int i = 0; i < d->layout.rank; i++) {
    axis *a = &d->axes[i];
    if (formula_is_constant(a->extent)) a->extent.factor = d->layout.extent[i];
    if (formula_is_constant(a->stride)) a->stride.factor = d->layout.stride[i];
    if (!formula_is_constant(a->extent)) d->layout.extent[i] = 1;
    if (!formula_is_constant(a->stride)) d->layout.stride[i] = 0;
  }
}

// Mirrors a step that has replaced `removed` axes of the layout by `added`.
static void splice(draft *d, int first, int removed, int added) {
  size_t after = (size_t)(d->layout.rank - first - added);
  memmove(d->axes + first + added, d->axes + first + removed, after * sizeof *d->axes);
}

static axis new_axis(const token *name, formula extent, formula stride) {
  return (axis){name->text, .where = name->where, .extent = extent, .stride = stride};
}

static bool report(checker *c, const draft *d, location where, int i, shape_status status) {
  if (status == SHAPE_BLOCKED_AXIS)
    return checker_error(
        c, where, "axis '%s' is blocked; it can only be permuted, renamed or fixed with '.at'",
        d->axes[i].name);
  if (status == SHAPE_BAD_RANK)
    return checker_error(c, where, "the rank is at most %d", SHAPE_MAX_RANK);
  return status == SHAPE_OK || checker_error(c, where, "this makes the view too large");
}

static view_start start_on(const draft *d, int i) {
  const axis *a = &d->axes[i];
  return (view_start){a->name, .limit = a->extent, .layout = d->layout, .axis = i,
                      .stride = a->stride};
}

// Lets a run-time extent stand for `needed`, so the algebra can take a step that needs as much.
static bool assume_extent(checker *c, draft *d, int i, int64_t needed, location where) {
  if (formula_is_constant(d->axes[i].extent)) return true;
  int64_t count;
  d->layout.extent[i] = 1;
  int64_t groups = needed / shape_layout_group(&d->layout, i);
  int64_t span = shape_checked_add(shape_layout_padded_span(&d->layout) + d->start,
                                   shape_checked_multiply(groups, d->layout.stride[i]));
  d->layout.extent[i] = needed;
  bool fits = needed < SHAPE_BYTES_LIMIT &&
              shape_span_bytes(span, d->result->source->dtype, 1) >= 0 &&
              shape_count(d->layout.extent, d->layout.rank, &count) == SHAPE_OK;
  return fits || report(c, d, where, i, SHAPE_OVERFLOW);
}

// As assume_extent, with a check at run time that the extent is at least, or exactly, `needed`.
static bool require_extent(checker *c, draft *d, int i, int64_t needed, bool is_exact,
                           location where) {
  if (!formula_is_constant(d->axes[i].extent) && (needed || is_exact)) {
    view_start check = start_on(d, i);
    check.index = is_exact ? needed : needed - 1;
    check.is_exact = is_exact;
    LIST_PUSH(c->memory, d->result->starts, check);
  }
  return assume_extent(c, d, i, needed, where);
}

// Notes that indices on an axis now end at `last`, which leaves the rest of it as slack.
static void give_up_tail(draft *d, int i, int64_t last) {
  if (!formula_is_constant(d->axes[i].extent) || last < 0 || !shape_layout_span(&d->layout)) return;
  if (last >= d->layout.extent[i]) return; // the step is about to be refused
  if (!formula_is_constant(d->axes[i].stride) && shape_layout_is_blocked(&d->layout, i)) return;
  d->slack += shape_layout_axis_offset(&d->layout, i, d->layout.extent[i] - 1) -
              shape_layout_axis_offset(&d->layout, i, last);
}

// The algebra has moved the start by a constant index, but took a run-time stride as 0.
static void add_runtime_offset(checker *c, draft *d, formula stride, int64_t groups) {
  if (formula_is_constant(stride) || groups == 0) return;
  formula offset = formula_scale(stride, groups);
  LIST_PUSH(c->memory, d->result->offsets, offset);
  d->start_bits |= offset.factor;
}

// A run-time index from which `length` indices must lie on the axis.
static void add_argument(checker *c, draft *d, int i, int64_t length) {
  view_start start = start_on(d, i);
  const char **taken = POOL_ARRAY(c->memory, const char *, d->result->starts.count);
  size_t count = 0;
  for (size_t j = 0; j < d->result->starts.count; j++)
    if (d->result->starts.items[j].parameter) taken[count++] = d->result->starts.items[j].parameter;
  start.parameter = c_names_parameter(c, start.axis_name, taken, count);
  start.length = length;
  LIST_PUSH(c->memory, d->result->starts, start);

  int64_t last = formula_is_constant(start.limit) ? start.limit.factor - length : INT64_MAX;
  if (last >= shape_layout_group(&d->layout, i)) d->start_bits |= start.stride.factor;
  for (int j = 0; j < d->layout.block_count; j++)
    if (last > 0 && d->layout.block[j].axis == i) d->start_bits |= d->layout.block[j].stride;
}

static bool out_of_range(checker *c, const draft *d, int i, location where, const char *what) {
  checker_error(c, where, "%s is out of range for axis '%s' of extent %lld", what, d->axes[i].name,
                (long long)d->layout.extent[i]);
  diagnostics_note(c->report, d->axes[i].where, "the axis is declared here");
  return false;
}

// Steps that take `axis: value` arguments, one argument at a time.

static bool step_at(checker *c, draft *d, int i, const ast_expression *value) {
  bool at_run_time = value->kind == AST_UNKNOWN;
  int64_t index = 0, group = shape_layout_group(&d->layout, i);
  if (at_run_time) {
    add_argument(c, d, i, 1);
  } else {
    if (!expression_at_least(c, value, 0, "an index", &index) ||
        !require_extent(c, d, i, index + (index < INT64_MAX), false, value->where))
      return false;
    give_up_tail(d, i, index);
  }
  const char *shown = at_run_time ? "?" : pool_format(c->memory, "%lld", (long long)index);
  if (shape_layout_at(&d->layout, i, index, &d->start))
    return out_of_range(c, d, i, value->where, pool_format(c->memory, "index %s", shown));
  add_runtime_offset(c, d, d->axes[i].stride, index / group);
  splice(d, i, 1, 0);
  text_add(&d->recipe, shown);
  return true;
}

static bool take_range(checker *c, draft *d, int i, int64_t begin, int64_t end, location where,
                       const char *what) {
  shape_status status = shape_layout_slice(&d->layout, i, begin, end, &d->start);
  if (status == SHAPE_OUT_OF_RANGE) return out_of_range(c, d, i, where, what);
  if (end > begin) add_runtime_offset(c, d, d->axes[i].stride, begin);
  d->axes[i].extent = formula_constant(0);
  return report(c, d, where, i, status);
}

static bool step_slice(checker *c, draft *d, int i, const ast_expression *value) {
  int64_t begin, end;
  if (value->kind != AST_RANGE || !value->left || !value->right)
    return call_misused(c, value->where, ".slice(h: 16..208)");
  if (!expression_at_least(c, value->left, 0, "the start of a range", &begin) ||
      !expression_at_least(c, value->right, begin, "the end of this range", &end) ||
      !require_extent(c, d, i, end, false, value->where))
    return false;
  give_up_tail(d, i, end - 1);
  const char *shown = pool_format(c->memory, "%lld..%lld", (long long)begin, (long long)end);
  text_add(&d->recipe, shown);
  return take_range(c, d, i, begin, end, value->where, shown);
}

static bool step_window(checker *c, draft *d, int i, const ast_expression *value) {
  int64_t length;
  if (!expression_at_least(c, value, 0, "the length of a window", &length) ||
      !assume_extent(c, d, i, length, value->where))
    return false;
  add_argument(c, d, i, length);
  text_add_number(&d->recipe, length);
  return take_range(c, d, i, 0, length, value->where,
                    pool_format(c->memory, "a window of %lld", (long long)length));
}

static bool step_every(checker *c, draft *d, int i, const ast_expression *value) {
  int64_t step;
  if (!expression_at_least(c, value, 1, "a step", &step)) return false;
  give_up_tail(d, i, (d->layout.extent[i] - 1) / step * step);
  d->axes[i].extent = formula_ceil_div(c->memory, d->axes[i].extent, step);
  d->axes[i].stride = formula_scale(d->axes[i].stride, step);
  text_add_number(&d->recipe, step);
  return report(c, d, value->where, i, shape_layout_every(&d->layout, i, step));
}

// Steps that take their arguments together.

static bool step_permute(checker *c, draft *d, const ast_call *step) {
  int order[SHAPE_MAX_RANK];
  axis old[SHAPE_MAX_RANK];
  if (!call_axis_order(c, step, d->axes, d->layout.rank, order)) return false;
  memcpy(old, d->axes, sizeof old);
  for (int i = 0; i < d->layout.rank; i++) {
    d->axes[i] = old[order[i]];
    text_format(&d->recipe, "%s%s", i ? ", " : "", d->axes[i].name);
  }
  return report(c, d, step->where, 0, shape_layout_permute(&d->layout, order));
}

// Refuses the name of axis `i` if another axis has it.
static bool is_distinct(checker *c, const draft *d, int i, const token *name) {
  return tensor_new_axis(c, d->axes, i, name) &&
         tensor_new_axis(c, d->axes + i + 1, d->layout.rank - i - 1, name);
}

// All at once, so that two axes can trade names.
static bool step_rename(checker *c, draft *d, const ast_call *step) {
  static const char usage[] = ".rename(new: old)";
  const token *names[SHAPE_MAX_RANK] = {0};
  unsigned seen = 0;
  for (size_t j = 0; j < step->arguments.count; j++) {
    const ast_argument *argument = &step->arguments.items[j];
    if (!argument->label) return call_misused(c, argument->value->where, usage);
    const token *old = argument_name(c, &(ast_argument){NULL, argument->value}, usage);
    if (!old) return false;
    int i = argument_axis(c, &(ast_argument){old, NULL}, d->axes, d->layout.rank, usage, &seen);
    if (i < 0) return false;
    names[i] = argument->label;
    text_format(&d->recipe, "%s%s: %s", j ? ", " : "", names[i]->text, old->text);
  }
  for (int i = 0; i < d->layout.rank; i++)
    if (names[i]) d->axes[i] = new_axis(names[i], d->axes[i].extent, d->axes[i].stride);
  for (int i = 0; i < d->layout.rank; i++)
    if (names[i] && !is_distinct(c, d, i, names[i])) return false;
  return true;
}

// The first of the neighbouring axes that `.collapse` names; -1 after an error.
static int read_neighbours(checker *c, draft *d, const ast_call *step, size_t count,
                           const char *usage) {
  int first = -1;
  for (size_t j = 0; j < count; j++) {
    const token *name = argument_name(c, &step->arguments.items[j], usage);
    int i = name ? scope_axis(c, d->axes, d->layout.rank, name) : -1;
    if (i < 0) return -1;
    if (j == 0) first = i;
    if (i != first + (int)j) {
      checker_error(c, name->where,
                    "axis '%s' does not come right after '%s'; permute the axes first", name->text,
                    d->axes[first + (int)j - 1].name);
      return -1;
    }
    text_format(&d->recipe, "%s, ", name->text);
  }
  return first;
}

// Gives the extent and stride that the axes have as one, and the first of them from the inside
// whose stride does not follow, or -1. `*needed` is what that stride would have to be.
static int join_formulas(checker *c, const axis *axes, int count, axis *joined, formula *needed) {
  joined->extent = formula_constant(1);
  joined->stride = axes[count - 1].stride;
  int culprit = -1;
  for (int i = count - 1; i >= 0; i--) {
    if (formula_is(axes[i].extent, 1)) continue;
    if (formula_is(joined->extent, 1)) joined->stride = axes[i].stride;
    formula expected = formula_multiply(c->memory, joined->stride, joined->extent);
    if (culprit < 0 && !formula_equal(axes[i].stride, expected)) {
      culprit = i;
      *needed = expected;
    }
    joined->extent = formula_multiply(c->memory, joined->extent, axes[i].extent);
  }
  return culprit;
}

static bool step_collapse(checker *c, draft *d, const ast_call *step) {
  static const char usage[] = ".collapse(h, w, as: pixel)";
  size_t count = step->arguments.count - 1;
  const ast_argument *last = &step->arguments.items[count];
  if (count == 0 || !last->label || strcmp(last->label->text, "as") != 0)
    return call_misused(c, step->where, usage);
  const token *name = argument_name(c, &(ast_argument){NULL, last->value}, usage);
  int first = name ? read_neighbours(c, d, step, count, usage) : -1, culprit = 0;
  if (first < 0) return false;
  text_format(&d->recipe, "as: %s", name->text);

  formula needed = formula_constant(0);
  axis joined = new_axis(name, needed, needed);
  int astray = join_formulas(c, d->axes + first, (int)count, &joined, &needed);
  // Stand-ins say nothing about a `?`, so the algebra gets strides that follow if the formulas do.
  if (astray < 0) {
    int64_t stride = formula_is_constant(joined.stride) ? joined.stride.factor : 0;
    for (int i = first + (int)count - 1; i >= first; i--) {
      if (!shape_layout_is_blocked(&d->layout, i)) d->layout.stride[i] = stride < 0 ? 0 : stride;
      stride = shape_checked_multiply(stride, d->layout.extent[i]);
    }
  }
  bool is_empty = shape_layout_span(&d->layout) == 0;
  shape_status status = shape_layout_collapse(&d->layout, first, (int)count, &culprit);
  if (status != SHAPE_BLOCKED_AXIS && astray >= 0 && !is_empty)
    return checker_error(c, step->arguments.items[astray].value->where,
                         "no single stride describes these axes: '%s' has stride %s, but needs %s",
                         d->axes[first + astray].name,
                         formula_text(c->memory, d->axes[first + astray].stride, ""),
                         formula_text(c->memory, needed, ""));
  if (!report(c, d, step->where, culprit, status)) return false;
  splice(d, first, (int)count, 1);
  d->axes[first] = joined;
  return is_distinct(c, d, first, name);
}

static bool step_split(checker *c, draft *d, const ast_call *step) {
  static const char usage[] = ".split(dim, head: 8, d: 64)";
  const ast_argument *parts = step->arguments.items + 1;
  const token *name = argument_name(c, step->arguments.items, usage);
  int i = name ? scope_axis(c, d->axes, d->layout.rank, name) : -1;
  if (i < 0) return false;
  if (step->arguments.count < 2) return call_misused(c, step->where, usage);
  if (step->arguments.count - 1 > SHAPE_MAX_RANK)
    return report(c, d, step->where, i, SHAPE_BAD_RANK);
  int count = (int)step->arguments.count - 1;
  int64_t extents[SHAPE_MAX_RANK], product = 0;
  text_add(&d->recipe, name->text);
  for (int j = 0; j < count; j++) {
    if (!parts[j].label) return call_misused(c, parts[j].value->where, usage);
    if (!expression_at_least(c, parts[j].value, 0, "an extent", &extents[j])) return false;
    text_format(&d->recipe, ", %s: %lld", parts[j].label->text, (long long)extents[j]);
  }
  if (!report(c, d, step->where, i, shape_count(extents, count, &product)) ||
      !require_extent(c, d, i, product, true, step->where))
    return false;
  shape_status status = shape_layout_split(&d->layout, i, extents, count);
  if (status == SHAPE_MISMATCH)
    return checker_error(c, step->where, "the parts multiply to %lld, but '%s' has extent %lld",
                         (long long)product, name->text, (long long)d->layout.extent[i]);
  if (!report(c, d, step->where, i, status)) return false;

  formula stride = d->axes[i].stride;
  splice(d, i, 1, count);
  for (int j = count - 1; j >= 0; j--) {
    d->axes[i + j] = new_axis(parts[j].label, formula_constant(0), stride);
    if (extents[j]) stride = formula_scale(stride, extents[j]);
  }
  for (int j = count - 1; j >= 0; j--)
    if (!is_distinct(c, d, i + j, parts[j].label)) return false;
  return true;
}

// The new axes stand in the order written.
static bool step_broadcast(checker *c, draft *d, const ast_call *step) {
  int count = 0;
  for (size_t j = step->arguments.count; j-- > 0; count++) {
    const ast_argument *argument = &step->arguments.items[j];
    int64_t extent;
    if (!argument->label) return call_misused(c, argument->value->where, ".broadcast(n: 8)");
    if (!tensor_new_axis(c, d->axes, d->layout.rank, argument->label) ||
        !expression_at_least(c, argument->value, 0, "an extent", &extent) ||
        !report(c, d, step->where, 0, shape_layout_broadcast(&d->layout, extent)))
      return false;
    splice(d, 0, 0, 1);
    d->axes[0] = new_axis(argument->label, formula_constant(0), formula_constant(0));
  }
  for (int i = 0; i < count; i++)
    text_format(&d->recipe, "%s%s: %lld", i ? ", " : "", d->axes[i].name,
                (long long)d->layout.extent[i]);
  return true;
}

typedef struct {
  const char *name, *usage;
  bool (*each)(checker *c, draft *d, int i, const ast_expression *value);
  bool (*whole)(checker *c, draft *d, const ast_call *step);
} step_kind;

static const step_kind step_kinds[] = {
    {"at", ".at(c: 0)", step_at, NULL},
    {"slice", ".slice(h: 16..208)", step_slice, NULL},
    {"window", ".window(h: 3)", step_window, NULL},
    {"every", ".every(w: 2)", step_every, NULL},
    {"permute", ".permute(h, w, c)", NULL, step_permute},
    {"rename", ".rename(new: old)", NULL, step_rename},
    {"collapse", ".collapse(h, w, as: pixel)", NULL, step_collapse},
    {"split", ".split(dim, head: 8, d: 64)", NULL, step_split},
    {"broadcast", ".broadcast(n: 8)", NULL, step_broadcast},
};

static bool apply_each(checker *c, draft *d, const ast_call *step, const step_kind *kind) {
  unsigned seen = 0;
  for (size_t j = 0; j < step->arguments.count; j++) {
    const ast_argument *argument = &step->arguments.items[j];
    int rank = d->layout.rank, i = argument_axis(c, argument, d->axes, rank, kind->usage, &seen);
    if (i < 0) return false;
    text_format(&d->recipe, "%s%s: ", j ? ", " : "", d->axes[i].name);
    if (!kind->each(c, d, i, argument->value)) return false;
    if (d->layout.rank != rank) seen = 0; // the axis is gone, and the others have moved
    settle(d);
  }
  return true;
}

bool view_apply_step(checker *c, draft *d, const ast_call *step) {
  spelling search = {.word = step->name->text};
  for (const step_kind *kind = step_kinds; kind < step_kinds + COUNT_OF(step_kinds); kind++) {
    spelling_consider(&search, kind->name);
    if (strcmp(kind->name, search.word) != 0) continue;
    if (step->arguments.count == 0 && kind->whole != step_permute)
      return call_misused(c, step->where, kind->usage);
    text_format(&d->recipe, ".%s(", kind->name);
    if (kind->each ? !apply_each(c, d, step, kind) : !kind->whole(c, d, step)) return false;
    text_add(&d->recipe, ")");
    settle(d);
    return true;
  }
  return checker_error(c, step->name->where, "unknown view step '%s'%s", search.word,
                       search.best ? checker_hint(c, &search)
                                   : "; there are at, slice, window, every, permute, rename, "
                                     "collapse, split and broadcast");
}
