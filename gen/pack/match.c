// The model is walked twice: first to mark the keys that it uses, so that only the others are
// suggested for one that is missing, and then to check each tensor against its weight.
#include "pack/match.h"

#include "sema/leaves.h"
#include "support/spelling.h"
#include "support/text.h"

#include <shape/detail/algebra.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ERRORS = 1000, MOST_COMPARISONS = 500000 };

typedef struct {
  const weight *item;
  weight_file *file, *second_file; // the latter is NULL unless two files have the key
  bool is_used;
} offer;

typedef struct {
  pool *memory;
  matches *found;
  LIST(offer *) offers;
  map by_key;
  size_t errors, comparisons;
} matcher;

static void add_offers(matcher *m, weight_file *file) {
  for (size_t i = 0; i < file->weights.count; i++) {
    offer *added = POOL_NEW(m->memory, offer);
    *added = (offer){.item = file->weights.items[i], .file = file};
    offer *first = map_add(&m->by_key, m->memory, added->item->key, added);
    if (first)
      first->second_file = file;
    else
      LIST_PUSH(m->memory, m->offers, added);
  }
}

static bool mark_used(const leaf *wanted, void *context) {
  offer *used = map_get(&((matcher *)context)->by_key, wanted->key);
  if (used) used->is_used = true;
  return true;
}

// Whether `key` is `tail` behind more parts, as when a wrapper has added "model.".
static bool ends_with_parts(const char *key, const char *tail) {
  size_t length = strlen(key), tail_length = strlen(tail);
  return length > tail_length && key[length - tail_length - 1] == '.' &&
         strcmp(key + length - tail_length, tail) == 0;
}

static const char *nearest_key(matcher *m, const char *key) {
  spelling search = {.word = key};
  if (m->comparisons > MOST_COMPARISONS) return NULL;
  m->comparisons += m->offers.count;
  for (size_t i = 0; i < m->offers.count; i++) {
    const char *other = m->offers.items[i]->item->key;
    if (m->offers.items[i]->is_used) continue;
    if (ends_with_parts(other, key) || ends_with_parts(key, other)) return other;
    spelling_consider(&search, other);
  }
  return search.best;
}

static const char *missing(matcher *m, const char *key) {
  const char *near = nearest_key(m, key);
  return pool_format(m->memory, "no weight file has the key %s%s%s%s", weight_quote(m->memory, key),
                     near ? "; did you mean " : "", near ? weight_quote(m->memory, near) : "",
                     near ? "?" : "");
}

static const char *shape_text(matcher *m, const int64_t *extents, int rank) {
  text list = {0};
  text_add(&list, "[");
  for (int i = 0; i < rank; i++) text_format(&list, "%s%lld", i ? ", " : "", (long long)extents[i]);
  text_add(&list, "]");
  return text_finish(&list, m->memory);
}

static int occurrences(const int64_t *extents, int rank, int64_t extent) {
  int count = 0;
  for (int i = 0; i < rank; i++) count += extents[i] == extent;
  return count;
}

// Empty unless the weight has the tensor's elements in another shape.
static const char *shape_advice(const type *t, const tensor_form *form) {
  const shape_layout *layout = &t->layout;
  int64_t count;
  if (shape_count(form->extent, form->rank, &count) != SHAPE_OK || count != t->count) return "";
  bool is_permuted = form->rank == layout->rank;
  for (int i = 0; i < form->rank; i++)
    is_permuted &= occurrences(form->extent, form->rank, form->extent[i]) ==
                   occurrences(layout->extent, layout->rank, form->extent[i]);
  return is_permuted ? "; declare the axes as the file does, and transpose with order(...)"
                     : "; declare the axes as the file does, and reshape with a view";
}

static const char *wrong_shape(matcher *m, const type *t, const offer *o) {
  const tensor_form *form = &o->item->form;
  return pool_format(m->memory, "its shape is %s, but %s in %s has %s%s",
                     shape_text(m, t->layout.extent, t->layout.rank),
                     weight_quote(m->memory, o->item->key), o->file->path,
                     shape_text(m, form->extent, form->rank), shape_advice(t, form));
}

// NULL if the offer can fill the tensor.
static const char *find_problem(matcher *m, const leaf *wanted, const offer *o) {
  const type *t = wanted->tensor;
  if (!o) return t->count ? missing(m, wanted->key) : NULL;
  const tensor_form *form = &o->item->form;
  if (o->second_file)
    return pool_format(m->memory, "the key %s is in both %s and %s",
                       weight_quote(m->memory, wanted->key), o->file->path, o->second_file->path);
  if (form->raw && t->dtype != SHAPE_U8)
    return pool_format(m->memory, "%s in %s is %s, which shapec cannot cast; take it as u8%s",
                       weight_quote(m->memory, wanted->key), o->file->path, form->raw,
                       shape_text(m, form->extent, form->rank));
  if (form->rank != t->layout.rank ||
      memcmp(form->extent, t->layout.extent, (size_t)form->rank * sizeof *form->extent) != 0)
    return wrong_shape(m, t, o);
  return shape_layout_overlaps(&t->layout) ? "its elements overlap" : NULL;
}

// Each error has a report of its own, since these are wanted past the usual limit.
static bool match_leaf(const leaf *wanted, void *context) {
  matcher *m = context;
  const offer *o = map_get(&m->by_key, wanted->key);
  const char *problem = find_problem(m, wanted, o);
  if (!problem) {
    if (wanted->tensor->count)
      LIST_PUSH(m->memory, *m->found, (match){wanted->tensor, wanted->offset, o->file, o->item});
    return true;
  }
  diagnostics report = diagnostics_for_terminal();
  if (m->errors++ == MOST_ERRORS) {
    fprintf(stderr, "shapec: stopping after %d errors\n", MOST_ERRORS);
    return false;
  }
  diagnostics_error(&report, wanted->declared->where, "cannot fill '%s': %s", wanted->path,
                    problem);
  return true;
}

static int compare_offsets(const void *left, const void *right) {
  const match *a = left, *b = right;
  return (a->offset > b->offset) - (a->offset < b->offset);
}

bool match_model(matches *found, pool *memory, const type *model, const weight_set *weights) {
  matcher m = {.memory = memory, .found = found};
  for (size_t i = 0; i < weights->files.count; i++) add_offers(&m, weights->files.items[i]);
  leaves_walk(model, mark_used, &m);
  leaves_walk(model, match_leaf, &m);
  if (found->count) qsort(found->items, found->count, sizeof(match), compare_offsets);
  return m.errors == 0;
}
