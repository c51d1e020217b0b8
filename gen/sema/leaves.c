#include "sema/leaves.h"

#include "support/text.h"

typedef struct {
  text path, key;
  bool (*visit)(const leaf *found, void *context);
  void *context;
} walk;

// An array with an open count is visited once, for all its elements.
static void add_index(text *out, const leaf_link *link) {
  if (link->declared->open_count)
    text_add(out, "?");
  else
    text_add_number(out, link->index);
}

// An empty key adds no part, so a nested model can be left out of its members' keys.
static void add_key(text *key, const char *part, const leaf_link *link) {
  if (*part) text_separate(key, ".");
  text_add(key, part);
  if (!link->declared->is_array) return;
  text_separate(key, ".");
  add_index(key, link);
}

static void enter(walk *w, const leaf_link *link) {
  text_separate(&w->path, ".");
  text_add(&w->path, link->declared->name);
  if (link->declared->is_array) {
    text_add(&w->path, "[");
    add_index(&w->path, link);
    text_add(&w->path, "]");
  }
  add_key(&w->key, link->declared->key, link);
}

static bool walk_members(walk *w, const type *model, int64_t base, const leaf_link *outer) {
  size_t path_length = w->path.length, key_length = w->key.length;
  for (size_t i = 0; i < model->leafy.count; i++) {
    const member *m = model->leafy.items[i];
    for (int64_t index = 0; index < m->count; index++) {
      w->path.length = path_length;
      w->key.length = key_length;
      const leaf_link link = {m, index, outer};
      enter(w, &link);
      leaf found = {
          w->path.bytes, w->key.bytes, m->type, m, base + m->offset + index * m->type->bytes,
          &link};
      if (type_has_axes(m->type) ? !w->visit(&found, w->context)
                                 : !walk_members(w, m->type, found.offset, &link))
        return false;
    }
  }
  return true;
}

bool leaves_walk(const type *model, bool (*visit)(const leaf *found, void *context),
                 void *context) {
  walk w = {.visit = visit, .context = context};
  bool finished = walk_members(&w, model, 0, NULL);
  text_free(&w.path);
  text_free(&w.key);
  return finished;
}

size_t leaf_key_count(const leaf *found) {
  size_t count = 1;
  for (const leaf_link *link = found->link; link; link = link->outer)
    count *= link->declared->other_keys.count + 1;
  return count;
}

// `choice` is a number whose digits pick each member's key. The innermost changes fastest.
static void add_chosen_key(text *key, const leaf_link *link, size_t choice) {
  const member *m = link->declared;
  size_t base = m->other_keys.count + 1, digit = choice % base;
  if (link->outer) add_chosen_key(key, link->outer, choice / base);
  add_key(key, digit ? m->other_keys.items[digit - 1] : m->key, link);
}

const char *leaf_key(pool *memory, const leaf *found, size_t choice) {
  text key = {0};
  add_chosen_key(&key, found->link, choice);
  return text_finish(&key, memory);
}
