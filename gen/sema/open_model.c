// An open model is a struct of handles. Its members get no offsets here: the generated `_init`
// places them when the sizes are known, and `_bind` points them at weight files.
//
// The tensors of a fixed model do not lie side by side in weight files, as they do in its struct. A
// model that only `_bind` can make therefore stores a *pointer struct* in its place, which has the
// same members with a pointer for each tensor. Only `stored` has it; `members` stays as written.
#include "sema/open_model.h"

#include "sema/c_names.h"
#include "sema/generated_names.h"

bool open_model_detect(type *model) {
  for (size_t i = 0; i < model->members.count; i++) {
    const member *m = &model->members.items[i];
    model->is_open |= m->type->is_open || m->open_count || m->open_offset;
    model->is_open |= m->from && m->from->open_extent;
    model->has_open_count |= m->type->has_open_count || m->open_count;
    model->has_open_dtype |= m->type->has_open_dtype;
  }
  return type_is_handle(model);
}

// Whether a member is empty at every size. What -D has fixed does not count, or it could take a
// field away.
static bool is_always_empty(const member *m) {
  return m->count == 0 || (!type_is_handle(m->type) && type_is_empty(m->type));
}

// At run time only the end of the members so far is kept, so a member cannot go back into a gap.
static bool check_offset(checker *c, const member *m, const member **last_pinned) {
  if (m->offset < 0) return true;
  if (m->offset % m->own_align || (type_has_axes(m->type) && m->offset % m->align))
    return checker_error(c, m->where, "offset %lld of '%s' is no multiple of its alignment, %lld",
                         (long long)m->offset, m->name, (long long)m->align);
  if (is_always_empty(m)) return true;
  const member *earlier = *last_pinned;
  *last_pinned = m;
  if (!earlier || earlier->offset <= m->offset) return true;
  checker_error(c, m->where, "the members of an open model lie in order, so '%s' cannot be at %lld",
                m->name, (long long)m->offset);
  diagnostics_note(c->report, earlier->where, "'%s' is at %lld", earlier->name,
                   (long long)earlier->offset);
  return false;
}

static bool store_pointers(checker *c, type *model, type *holder);

// NULL after an error.
static const type *pointer_struct_of(checker *c, type *model, const type *fixed) {
  type *made = map_get(&c->pointer_structs, fixed->id.c_name);
  if (made) return made;
  if (!c_names_claim(c, &fixed->id, OWNER_POINTERS)) return NULL;
  made = POOL_NEW(c->memory, type);
  *made = (type){TYPE_MODEL, fixed->id, .is_pointer_struct = true};
  made->id.c_name = pool_format(c->memory, "%s_pointers", fixed->id.c_name);
  map_add(&c->pointer_structs, c->memory, fixed->id.c_name, made);
  for (size_t i = 0; i < fixed->stored.count; i++)
    LIST_PUSH(c->memory, made->stored, fixed->stored.items[i]);
  if (!store_pointers(c, model, made)) return NULL;
  LIST_PUSH(c->memory, model->new_pointer_structs, made);
  return made;
}

// `holder` is `model` itself, or a pointer struct in it.
static bool store_pointers(checker *c, type *model, type *holder) {
  for (size_t i = 0; i < holder->stored.count; i++) {
    const member *written = holder->stored.items[i];
    if (type_has_axes(written->type) || type_is_handle(written->type)) continue;
    member *stored = POOL_NEW(c->memory, member);
    *stored = *written;
    stored->type = pointer_struct_of(c, model, written->type);
    if (!stored->type) return false;
    holder->stored.items[i] = stored;
  }
  return true;
}

bool open_model_arrange(checker *c, type *model) {
  if (model->kind == TYPE_BLOB && !type_can_be_placed(model))
    return checker_error(c, model->id.where,
                         "a blob cannot hold an open count or elements of type '?'");
  // Even one without tensors is a struct, and so takes room in an array.
  if (model->leaf_count == 0) model->leaf_count = 1;
  if (model->leaf_count > LIMIT_LEAVES)
    return checker_error(c, model->id.where, "an open %s holds at most %d tensors",
                         type_kind_name(model), LIMIT_LEAVES);
  int64_t least = model->align;
  const member *last_pinned = NULL;
  for (size_t i = 0; i < model->members.count; i++) {
    member *m = &model->members.items[i];
    if (m->own_align < least) m->own_align = least;
    if (m->align < least) m->align = least;
    if (!check_offset(c, m, &last_pinned)) return false;
    if (is_always_empty(m)) continue;
    if (m->align > model->align) model->align = m->align;
    LIST_PUSH(c->memory, model->stored, m);
  }
  return type_can_be_placed(model) || store_pointers(c, model, model);
}
