// The model is walked twice: first to mark the keys that it uses, so that only the others are
// suggested for one that is missing, and then to check each tensor against its weight.
#include "pack/match.h"

#include "pack/offers.h"
#include "support/text.h"

#include <shape/detail/algebra.h>
#include <shape/detail/packed/layout.h>
#include <shape/detail/traits.h>
#include <stdlib.h>

enum { MOST_ERRORS = 1000 };

typedef struct {
  pool *memory;
  matches *found;
  offers offered;
  size_t errors;
} matcher;

// Why a tensor cannot be filled. Both are NULL if it can, and `advice` may be anyway.
typedef struct {
  const char *cause, *advice;
} problem;

// The offer for the first of the tensor's keys that has one, or NULL.
static offer *find_offer(matcher *m, const leaf *wanted) {
  offer *found = offers_find(&m->offered, wanted->key);
  pool keys = {0};
  for (size_t choice = 1; !found && choice < leaf_key_count(wanted); choice++)
    found = offers_find(&m->offered, leaf_key(&keys, wanted, choice));
  pool_free(&keys);
  return found;
}

static bool mark_used(const leaf *wanted, void *context) {
  offer *used = find_offer(context, wanted);
  if (used) used->is_used = true;
  return true;
}

static const char *missing_key(matcher *m, const leaf *wanted) {
  text cause = {0};
  text_add(&cause, "no weight file has the key ");
  for (size_t choice = 0; choice < leaf_key_count(wanted); choice++)
    text_format(&cause, "%s%s", choice ? " or " : "",
                weight_quote(m->memory, leaf_key(m->memory, wanted, choice)));
  const char *near = offers_nearest(&m->offered, wanted->key);
  if (near) text_format(&cause, "; did you mean %s?", weight_quote(m->memory, near));
  return text_finish(&cause, m->memory);
}

// As in "2, 3".
static const char *list_extents(matcher *m, const int64_t *extents, int rank) {
  text list = {0};
  for (int i = 0; i < rank; i++) {
    text_separate(&list, ", ");
    text_add_number(&list, extents[i]);
  }
  return text_finish(&list, m->memory);
}

// As in `"norm.weight" in model.gguf`.
static const char *name_offer(matcher *m, const offer *o) {
  return pool_format(m->memory, "%s in %s", weight_quote(m->memory, o->item->key), o->file->path);
}

static int occurrences(const int64_t *extents, int rank, int64_t extent) {
  int count = 0;
  for (int i = 0; i < rank; i++) count += extents[i] == extent;
  return count;
}

static bool is_permutation(const tensor_form *form, const shape_layout *layout) {
  if (form->rank != layout->rank) return false;
  for (int i = 0; i < form->rank; i++)
    if (occurrences(form->extent, form->rank, form->extent[i]) !=
        occurrences(layout->extent, layout->rank, form->extent[i]))
      return false;
  return true;
}

static problem wrong_shape(matcher *m, const leaf *wanted, const offer *o,
                           const tensor_form *form) {
  file_shape expected = match_file_shape(wanted);
  const char *offered = list_extents(m, form->extent, form->rank), *remedy = "", *advice = NULL;
  int64_t count;
  bool has_same_count =
      shape_count(form->extent, form->rank, &count) == SHAPE_OK && count == wanted->tensor->count;
  if (has_same_count && !wanted->declared->from) {
    if (is_permutation(form, &wanted->tensor->layout)) {
      remedy = "; declare the axes as the file does, and transpose with order(...)";
    } else {
      remedy = "; declare the axes as the file does, and reshape with a view";
      advice = pool_format(m->memory, "or add from(%s), and pack will reshape it", offered);
    }
  }
  return (problem){pool_format(m->memory, "%s [%s], but %s has [%s]%s",
                               wanted->declared->from ? "it is packed from" : "its shape is",
                               list_extents(m, expected.extent, expected.rank), name_offer(m, o),
                               offered, remedy),
                   advice};
}

static const char *wrong_format(matcher *m, const char *raw, const offer *o) {
  const tensor_form *form = &o->item->form;
  const char *format = form->raw_format;
  if (!format && form->raw) format = form->raw;
  if (format && strcmp(format, raw) == 0) return NULL;
  return pool_format(m->memory, "it is raw(%s), but %s is %s", weight_quote(m->memory, raw),
                     name_offer(m, o),
                     format ? weight_quote(m->memory, format) : shape_dtype_name(form->dtype));
}

static const char *cannot_cast(matcher *m, const offer *o) {
  const tensor_form *form = &o->item->form;
  return pool_format(m->memory, "%s is %s, which shapec cannot cast; take it as u8[%s]",
                     name_offer(m, o), form->raw, list_extents(m, form->extent, form->rank));
}

// NULL, or why ggml's blocks in a member cannot be made from a weight of type `from`.
static const char *cannot_quantise(matcher *m, const offer *o, const type *t, shape_dtype from) {
  const char *name = shape_dtype_name(t->dtype);
  if (!shape_dtype_is_quantised(t->dtype) || t->count == 0) return NULL;
  if (from != t->dtype) {
    if (shape_dtype_is_writable(t->dtype)) return NULL;
    return pool_format(m->memory, "%s is %s, and shapec quantises only to q4_0 and q8_0, not to %s",
                       name_offer(m, o), shape_dtype_name(from), name);
  }
  shape_layout stored;
  shape_layout_arrange(&stored, t->layout.extent, t->layout.rank, NULL, NULL);
  if (shape_row_axis(&stored) == shape_row_axis(&t->layout)) return NULL;
  return pool_format(m->memory, "the %s blocks of %s run along its last axis, not along '%s'", name,
                     name_offer(m, o), t->axes[shape_row_axis(&t->layout)].name);
}

// Gives the weight as the tensor takes it.
static problem check_offer(matcher *m, const leaf *wanted, const offer *o, const weight **item) {
  const type *t = wanted->tensor;
  if (o->second_file)
    return (problem){.cause = pool_format(m->memory, "the key %s is in both %s and %s",
                                          weight_quote(m->memory, wanted->key), o->file->path,
                                          o->second_file->path)};
  const char *raw = wanted->declared->raw, *cause = raw ? wrong_format(m, raw, o) : NULL;
  if (cause) return (problem){.cause = cause};
  *item = weight_for_dtype(o->file, o->item, t->dtype);
  if (!*item) return (problem){.cause = cannot_cast(m, o)};

  const tensor_form *form = &(*item)->form;
  file_shape expected = match_file_shape(wanted);
  if (!shape_stored_agree(form->extent, form->rank, expected.extent, expected.rank,
                          o->file->is_ggml))
    return wrong_shape(m, wanted, o, form);
  if (shape_layout_overlaps(&t->layout)) return (problem){.cause = "its elements overlap"};
  return (problem){.cause = cannot_quantise(m, o, t, form->dtype)};
}

// Each error has a report of its own, since these are wanted past the usual limit.
static bool report_problem(matcher *m, const leaf *wanted, problem found) {
  diagnostics report = diagnostics_for_terminal();
  if (m->errors++ == MOST_ERRORS) {
    diagnostics_about(&report, SEVERITY_REMARK, NULL, "shapec: stopping after %d errors",
                      MOST_ERRORS);
    return false;
  }
  location where = wanted->declared->where;
  diagnostics_error(&report, where, "cannot fill '%s': %s", wanted->path, found.cause);
  if (found.advice) diagnostics_note(&report, where, "%s", found.advice);
  return true;
}

// An empty tensor needs no weight, but must agree with one that is there.
static bool match_leaf(const leaf *wanted, void *context) {
  matcher *m = context;
  const offer *o = find_offer(m, wanted);
  bool is_empty = wanted->tensor->count == 0;
  if (!o) return is_empty || report_problem(m, wanted, (problem){.cause = missing_key(m, wanted)});
  match added = {wanted->tensor, wanted->declared, wanted->offset, o->file, NULL};
  problem found = check_offer(m, wanted, o, &added.item);
  if (found.cause) return report_problem(m, wanted, found);
  if (!is_empty) LIST_PUSH(m->memory, *m->found, added);
  return true;
}

static void note_missing_parts(const weight_set *weights) {
  diagnostics report = diagnostics_for_terminal();
  for (size_t i = 0; i < weights->files.count; i++) {
    const weight_file *file = weights->files.items[i];
    if (file->missing_part)
      diagnostics_about(&report, SEVERITY_NOTE, file->path,
                        "this is part of a split model, whose part %d was not found",
                        file->missing_part);
  }
}

static int compare_offsets(const void *left, const void *right) {
  const match *a = left, *b = right;
  return (a->offset > b->offset) - (a->offset < b->offset);
}

file_shape match_file_shape(const leaf *tensor) {
  if (tensor->declared->from) return *tensor->declared->from;
  const shape_layout *layout = &tensor->tensor->layout;
  file_shape own = {.rank = layout->rank};
  memcpy(own.extent, layout->extent, sizeof own.extent);
  return own;
}

bool match_model(matches *found, pool *memory, const type *model, const weight_set *weights) {
  matcher m = {.memory = memory, .found = found, .offered = offers_gather(memory, weights)};
  leaves_walk(model, mark_used, &m);
  leaves_walk(model, match_leaf, &m);
  if (m.errors) note_missing_parts(weights);
  if (found->count) qsort(found->items, found->count, sizeof(match), compare_offsets);
  return m.errors == 0;
}
