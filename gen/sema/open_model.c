// An open model is a struct of handles. Its members get no offsets here: the generated `_init`
// places them when the sizes are known, and `_bind` points them at weight files.
#include "sema/open_model.h"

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
  return true;
}
