#include "sema/member.h"

#include "sema/c_names.h"
#include "sema/calls.h"
#include "sema/expression.h"
#include "sema/scope.h"
#include "sema/tensor.h"

#include <shape/detail/algebra.h>

static bool has_unknown_size(const type *t) {
  for (size_t i = 0; i < t->fields.count; i++)
    if (!t->fields.items[i].size) return true;
  return false;
}

// Why a type cannot take room in another, or NULL.
static const char *storage_problem(const type *t, const type *owner) {
  if (t->kind == TYPE_VIEW) return "it is a view, which has no storage";
  if (t->kind == TYPE_ARENA) return "it is an arena";
  if (has_unknown_size(t)) return "it has a '?', so its size is not fixed";
  if (owner->kind == TYPE_ARENA && !type_can_be_placed(t))
    return "only weight files can give it a count or an element type";
  return NULL;
}

static bool is_storable(checker *c, const type *t, const type *owner, location where) {
  const char *problem = storage_problem(t, owner);
  if (!problem)
    return t->depth < LIMIT_MODEL_DEPTH ||
           checker_error(c, where, "models nest at most %d deep", LIMIT_MODEL_DEPTH);
  checker_error(c, where, "%s '%s' cannot hold '%s': %s", type_kind_name(owner), owner->id.name,
                t->id.name, problem);
  if (t->id.where.file != where.file || t->id.where.begin != where.begin)
    diagnostics_note(c->report, t->id.where, "it is declared here");
  return false;
}

identity member_type_identity(checker *c, const type *owner, const member *m) {
  return c_names_identity(c, pool_format(c->memory, "%s.%s", owner->id.name, m->name),
                          pool_format(c->memory, "%s_%s_tensor", owner->id.name, m->name), m->where,
                          NULL);
}

// On a member that is a model, `align` places it and makes no new type.
bool member_choose_type(checker *c, member *m, const type *owner, identity id,
                        const ast_type *written, const ast_call *const *attributes) {
  const type *named = written->dtype ? NULL : scope_type(c, written->path);
  if (!written->dtype && !named) return false;
  bool is_model = named && !type_has_axes(named);
  m->is_inline = !named;
  for (int i = 0; i < TENSOR_ATTRIBUTE_COUNT; i++)
    if (attributes[i] && !(is_model && i == ATTRIBUTE_ALIGN)) m->is_inline = true;
  m->type = m->is_inline ? tensor_make(c, id, written, attributes) : named;
  if (!m->type || !is_storable(c, m->type, owner, m->where)) return false;
  const ast_call *align = is_model ? attributes[ATTRIBUTE_ALIGN] : NULL;
  if (align && !call_alignment(c, align, &m->align)) return false;
  m->own_align = align ? m->align : 1;
  if (m->align < m->type->align) m->align = m->type->align;
  return true;
}

bool member_read_size(checker *c, const ast_expression *written, const char *what, int64_t *number,
                      const formula **open) {
  formula size;
  if (!expression_size(c, written, 0, what, &size)) return false;
  if (formula_is_constant(size)) {
    *number = size.constant;
    return true;
  }
  formula *kept = POOL_NEW(c->memory, formula);
  *kept = size;
  *open = kept;
  return true;
}

static bool read_count(checker *c, const type *owner, member *m, const ast_expression *written) {
  if (!member_read_size(c, written, "a count", &m->count, &m->open_count)) return false;
  return !m->open_count || owner->kind == TYPE_MODEL ||
         checker_error(c, written->where, "only an array in a model can have an open count");
}

bool member_check_storage(checker *c, const type *owner, member *m, const ast_member *written,
                          const ast_call *const *attributes) {
  identity id = member_type_identity(c, owner, m);
  if (!member_choose_type(c, m, owner, id, written->type, attributes)) return false;
  if (written->count && !read_count(c, owner, m, written->count)) return false;
  m->bytes = shape_checked_multiply(m->count, m->type->bytes);
  return (m->bytes >= 0 && m->bytes < SHAPE_BYTES_LIMIT) || tensor_too_large(c, &(type){.id = id});
}

bool members_add(checker *c, type *owner, const ast_body *body, member_function *check) {
  owner->members.items = POOL_ARRAY(c->memory, member, body->members.count);
  c->unfinished = owner;
  bool ok = true;
  for (size_t i = 0; i < body->members.count; i++) {
    const ast_member *written = &body->members.items[i];
    const token *name = written->name;
    if (diagnostics_are_full(c->report) || !checker_count(c, name->where)) return false;
    member *m = &owner->members.items[owner->members.count++];
    *m = (member){name->text,
                  .key = name->text,
                  .doc = name->doc,
                  .where = name->where,
                  .is_array = written->count != NULL,
                  .count = 1,
                  .offset = -1};
    const member *first = map_add(&owner->member_names, c->memory, m->name, m);
    if (first) {
      checker_error(c, m->where, "there is already a member '%s'", m->name);
      diagnostics_note(c->report, first->where, "the first is here");
    }
    if (!first && check(c, owner, m, written)) continue;
    m->is_broken = true;
    ok = false;
  }
  return ok;
}
