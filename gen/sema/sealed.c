// Two sets of C names are made. What the inner members and the steps of sealed arenas use is
// *hidden*. What anything else in the file uses is *needed*. Hidden and not needed is bare.
#include "sema/sealed.h"

#include "sema/kernel.h"

typedef struct survey {
  checker *c;
  const source *file;
  map hidden, needed;
  LIST(const char *) hidden_names;
} survey;

// Only the file's own declarations can be left out of its header.
static void hide(survey *s, const identity *id) {
  if (id->where.file == s->file && !map_add(&s->hidden, s->c->memory, id->c_name, s))
    LIST_PUSH(s->c->memory, s->hidden_names, id->c_name);
}

// A handle is made and read only through its functions.
static void hide_type(survey *s, const type *t) {
  if (!type_is_handle(t) && t->kind != TYPE_BLOB) hide(s, &t->id);
}

static void need_type(survey *s, const type *t) {
  if (!t || map_add(&s->needed, s->c->memory, t->id.c_name, s)) return;
  for (size_t i = 0; i < t->members.count; i++) need_type(s, t->members.items[i].type);
}

static void hide_argument(survey *s, const step_argument *argument) {
  for (size_t i = 0; argument->weight && i < argument->weight->members.count; i++)
    hide_type(s, argument->weight->members.items[i]->type);
  for (size_t i = 0; i < argument->views.count; i++) {
    const declaration *d = argument->views.items[i];
    if (!type_is_handle(d->type)) hide(s, &d->id);
    hide_type(s, d->view->source);
  }
  if (argument->taken_as) hide_type(s, argument->taken_as);
}

static void hide_inside(survey *s, const type *t) {
  for (size_t i = 0; i < t->members.count; i++)
    if (arena_hides_member(t, i)) hide_type(s, t->members.items[i].type);
  for (size_t i = 0; i < t->arena->steps.count; i++) {
    const step_call *call = t->arena->calls[i];
    if (call->callee->conversion) hide(s, &call->callee->id);
    for (size_t j = 0; j < call->arguments.count; j++) hide_argument(s, &call->arguments.items[j]);
  }
}

static bool is_bare(const survey *s, const identity *id) {
  return map_get(&s->hidden, id->c_name) && !map_get(&s->needed, id->c_name);
}

// The weights of a sealed arena stay whole, but for the members that its steps name.
static void need_other_weights(survey *s, const type *model) {
  for (size_t i = 0; i < model->members.count; i++)
    if (!map_get(&s->hidden, model->members.items[i].type->id.c_name))
      need_type(s, model->members.items[i].type);
}

static void need_by_type(survey *s, const type *t, const map *sealed_weights) {
  if (t->kind == TYPE_ARENA) {
    for (size_t i = 0; i < t->members.count; i++)
      if (!arena_hides_member(t, i)) need_type(s, t->members.items[i].type);
  } else if (map_get(sealed_weights, t->id.c_name)) {
    need_other_weights(s, t);
  } else if (!is_bare(s, &t->id)) {
    need_type(s, t);
  }
}

static void need_by_declaration(survey *s, const declaration *d, const map *sealed_weights) {
  const conversion *k = d->conversion;
  if (d->kernel) {
    need_type(s, d->kernel->holder);
  } else if (d->view && !is_bare(s, &d->id)) {
    need_type(s, d->view->source);
    need_type(s, d->type);
  } else if (k && !is_bare(s, &d->id)) {
    need_type(s, k->from);
    need_type(s, k->to);
  } else if (d->kind == DECLARATION_TYPE) {
    need_by_type(s, d->type, sealed_weights);
  }
}

void sealed_find_bare(checker *c) {
  const program *file = c->current->result;
  survey s = {.c = c};
  map sealed_weights = {0};
  for (size_t i = 0; i < file->arenas.count; i++) {
    const type *t = file->arenas.items[i];
    if (!t->arena->is_sealed) continue;
    s.file = t->id.where.file;
    hide_inside(&s, t);
    if (t->arena->weights) map_add(&sealed_weights, c->memory, t->arena->weights->id.c_name, &s);
  }
  if (s.hidden_names.count == 0) return;
  // A declaration uses only those above it, so it is known to be bare or not when its turn comes.
  for (size_t i = file->declarations.count; i-- > 0;)
    need_by_declaration(&s, file->declarations.items[i], &sealed_weights);
  for (size_t i = 0; i < s.hidden_names.count; i++)
    if (!map_get(&s.needed, s.hidden_names.items[i]))
      map_add(&c->bare_names, c->memory, s.hidden_names.items[i], c->current->result);
}
