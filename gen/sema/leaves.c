#include "sema/leaves.h"

#include "support/text.h"

typedef struct {
  text path, key;
  bool (*visit)(const leaf *found, void *context);
  void *context;
} walk;

// An empty key adds no part, so a nested model can be left out of its members' keys.
static void enter(walk *w, const member *m, int64_t index) {
  text_separate(&w->path, ".");
  text_add(&w->path, m->name);
  if (*m->key) text_separate(&w->key, ".");
  text_add(&w->key, m->key);
  if (!m->is_array) return;
  text_format(&w->path, "[%lld]", (long long)index);
  text_separate(&w->key, ".");
  text_add_number(&w->key, index);
}

static bool walk_members(walk *w, const type *model, int64_t base) {
  size_t path_length = w->path.length, key_length = w->key.length;
  for (size_t i = 0; i < model->leafy.count; i++) {
    const member *m = model->leafy.items[i];
    for (int64_t index = 0; index < m->count; index++) {
      w->path.length = path_length;
      w->key.length = key_length;
      enter(w, m, index);
      leaf found = {w->path.bytes, w->key.bytes, m->type, m,
                    base + m->offset + index * m->type->bytes};
      if (type_has_axes(m->type) ? !w->visit(&found, w->context)
                                 : !walk_members(w, m->type, found.offset))
        return false;
    }
  }
  return true;
}

bool leaves_walk(const type *model, bool (*visit)(const leaf *found, void *context),
                 void *context) {
  walk w = {.visit = visit, .context = context};
  bool finished = walk_members(&w, model, 0);
  text_free(&w.path);
  text_free(&w.key);
  return finished;
}
