// Models and blobs, and the members that arenas share with them.
#include "sema/model.h"

#include "sema/c_names.h"
#include "sema/calls.h"
#include "sema/expression.h"
#include "sema/fingerprint.h"
#include "sema/scope.h"
#include "sema/tensor.h"

#include <shape/detail/algebra.h>
#include <stdlib.h>

// A member takes a tensor's attributes, and then those of its place.
enum { ATTRIBUTE_KEEP = TENSOR_ATTRIBUTE_COUNT, ATTRIBUTE_KEY = ATTRIBUTE_KEEP, ATTRIBUTE_OFFSET };

static bool is_storable(checker *c, const type *t, const type *owner, location where) {
  const char *problem = t->kind == TYPE_VIEW    ? "it is a view, which has no storage"
                        : t->kind == TYPE_ARENA ? "it is an arena"
                        : type_is_handle(t)     ? "it has a '?', so its size is not fixed"
                                                : NULL;
  if (!problem)
    return t->depth < LIMIT_MODEL_DEPTH ||
           checker_error(c, where, "models nest at most %d deep", LIMIT_MODEL_DEPTH);
  checker_error(c, where, "%s '%s' cannot hold '%s': %s", type_kind_name(owner), owner->id.name,
                t->id.name, problem);
  if (t->id.where.file != where.file || t->id.where.begin != where.begin)
    diagnostics_note(c->report, t->id.where, "it is declared here");
  return false;
}

// A named type as it is, or else a new tensor called `id`. On a model, `align` places the member.
static bool choose_type(checker *c, member *m, const type *owner, identity id,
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
  if (m->align < m->type->align) m->align = m->type->align;
  return true;
}

static bool read_key(checker *c, member *m, const ast_call *call) {
  static const char usage[] = "key(\"name.in.the.file\")";
  const ast_expression *value = call_only_argument(c, call, usage);
  if (!value) return false;
  if (value->kind != AST_STRING) return call_misused(c, value->where, usage);
  m->key = value->token->text;
  return true;
}

static bool read_place(checker *c, member *m, const type *owner,
                       const ast_call *const *attributes) {
  if (owner->kind == TYPE_ARENA) {
    const ast_call *keep = attributes[ATTRIBUTE_KEEP];
    m->keep = keep != NULL;
    return !keep || keep->arguments.count == 0 || call_misused(c, keep->where, "keep()");
  }
  if (attributes[ATTRIBUTE_KEY] && !read_key(c, m, attributes[ATTRIBUTE_KEY])) return false;
  if (!attributes[ATTRIBUTE_OFFSET]) return true;
  const ast_expression *value = call_only_argument(c, attributes[ATTRIBUTE_OFFSET], "offset(28)");
  return value && expression_at_least(c, value, 0, "an offset", &m->offset);
}

static bool check_member(checker *c, const type *owner, const ast_member *written, member *m) {
  static const char *const in_model[] = {TENSOR_ATTRIBUTE_NAMES, "key", "offset"};
  static const char *const in_arena[] = {TENSOR_ATTRIBUTE_NAMES, "keep"};
  const ast_call *attributes[COUNT_OF(in_model)];
  bool ok = owner->kind == TYPE_ARENA ? calls_sort(c, written->type->calls, "a member of an arena",
                                                   in_arena, COUNT_OF(in_arena), attributes)
                                      : calls_sort(c, written->type->calls, "a member of a model",
                                                   in_model, COUNT_OF(in_model), attributes);
  identity id = c_names_identity(c, pool_format(c->memory, "%s.%s", owner->id.name, m->name),
                                 pool_format(c->memory, "%s_%s_tensor", owner->id.name, m->name),
                                 m->where, NULL);
  if (!ok || !choose_type(c, m, owner, id, written->type, attributes) ||
      !read_place(c, m, owner, attributes) ||
      (written->count && !expression_at_least(c, written->count, 0, "a count", &m->count)))
    return false;
  m->bytes = shape_checked_multiply(m->count, m->type->bytes);
  return (m->bytes >= 0 && m->bytes < SHAPE_BYTES_LIMIT) || tensor_too_large(c, &(type){.id = id});
}

static void summarise_members(checker *c, type *owner) {
  owner->depth = 1;
  for (size_t i = 0; i < owner->members.count; i++) {
    const member *m = &owner->members.items[i];
    int64_t leaves =
        shape_checked_add(owner->leaf_count, shape_checked_multiply(m->count, m->type->leaf_count));
    owner->leaf_count = leaves < 0 || leaves > LIMIT_LEAVES ? LIMIT_LEAVES + 1 : leaves;
    if (m->count && m->type->leaf_count) LIST_PUSH(c->memory, owner->leafy, m);
    if (m->count) owner->leaf_dtypes |= m->type->leaf_dtypes;
    if (m->type->depth >= owner->depth) owner->depth = m->type->depth + 1;
  }
}

bool model_add_members(checker *c, type *owner, const ast_body *body) {
  owner->members.items = POOL_ARRAY(c->memory, member, body->members.count);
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
    ok &= !first && check_member(c, owner, written, m);
  }
  if (ok) summarise_members(c, owner);
  return ok;
}

static int compare_offsets(const void *a, const void *b) {
  const member *x = *(const member *const *)a, *y = *(const member *const *)b;
  if (x->offset != y->offset) return x->offset < y->offset ? -1 : 1;
  return (x > y) - (x < y);
}

static bool check_overlaps(checker *c, type *model) {
  if (model->stored.count)
    qsort(model->stored.items, model->stored.count, sizeof(const member *), compare_offsets);
  for (size_t i = 1; i < model->stored.count; i++) {
    const member *low = model->stored.items[i - 1], *high = model->stored.items[i];
    if (low->offset + low->bytes <= high->offset) continue;
    const member *later = low > high ? low : high, *earlier = low > high ? high : low;
    checker_error(c, later->where, "'%s' at bytes %lld..%lld overlaps '%s'", later->name,
                  (long long)later->offset, (long long)later->offset + later->bytes, earlier->name);
    diagnostics_note(c->report, earlier->where, "'%s' takes bytes %lld..%lld", earlier->name,
                     (long long)earlier->offset, (long long)earlier->offset + earlier->bytes);
    return false;
  }
  return true;
}

// Each member that is not pinned follows the one declared before it. `model->align` is the least
// alignment of a member on entry.
static bool place_members(checker *c, type *model) {
  int64_t least = model->align, next = 0, end = 0;
  for (size_t i = 0; i < model->members.count; i++) {
    member *m = &model->members.items[i];
    if (m->align < least) m->align = least;
    if (m->offset >= 0 && m->offset % m->align)
      return checker_error(c, m->where, "offset %lld of '%s' is no multiple of its alignment, %lld",
                           (long long)m->offset, m->name, (long long)m->align);
    if (m->offset < 0) m->offset = m->bytes ? shape_checked_round_up(next, m->align) : next;
    if (m->offset >= SHAPE_BYTES_LIMIT - m->bytes) return tensor_too_large(c, model);
    if (m->bytes == 0) continue;
    next = m->offset + m->bytes;
    if (next > end) end = next;
    if (m->align > model->align) model->align = m->align;
    LIST_PUSH(c->memory, model->stored, m);
  }
  model->bytes = shape_span_bytes(end, SHAPE_U8, model->align);
  return model->bytes >= 0 ? check_overlaps(c, model) : tensor_too_large(c, model);
}

static const type *finish(checker *c, type *model) {
  if (!place_members(c, model) || !c_names_choose_fields(c, model)) return NULL;
  model->fingerprint = fingerprint_type(model);
  return c_names_claim_type(c, model) ? model : NULL;
}

const type *check_model(checker *c, identity id, const ast_declaration *written) {
  static const char *const names[] = {"align"};
  const ast_call *align;
  type *model = POOL_NEW(c->memory, type);
  *model = (type){TYPE_MODEL, id, .align = 1};
  bool ok = calls_sort(c, written->calls, "a model", names, 1, &align) &&
            (!align || call_alignment(c, align, &model->align));
  if (written->body->steps.count)
    ok = checker_error(c, written->body->steps.items[0].keyword->where, "only an arena has steps");
  ok &= model_add_members(c, model, written->body);
  return ok ? finish(c, model) : NULL;
}

const type *check_blob(checker *c, identity id, const ast_type *written) {
  static const char *const names[] = {TENSOR_ATTRIBUTE_NAMES};
  const ast_call *attributes[COUNT_OF(names)];
  type *blob = POOL_NEW(c->memory, type);
  *blob = (type){TYPE_BLOB, id, .align = 1};
  member data = {"data", .key = "data", .where = id.where, .count = 1, .offset = -1};
  identity inner = c_names_identity(c, pool_format(c->memory, "%s.data", id.name),
                                    pool_format(c->memory, "%s_tensor", id.name), id.where, NULL);
  if (!calls_sort(c, written->calls, "a blob", names, COUNT_OF(names), attributes) ||
      !choose_type(c, &data, blob, inner, written, attributes))
    return NULL;
  if (data.type->leaf_count > LIMIT_LEAVES) {
    checker_error(c, id.where, "a blob holds at most %d tensors", LIMIT_LEAVES);
    return NULL;
  }
  data.bytes = data.type->bytes;
  member diff = data;
  diff.name = diff.key = "diff";
  diff.is_inline = false;
  LIST_PUSH(c->memory, blob->members, data);
  LIST_PUSH(c->memory, blob->members, diff);
  for (size_t i = 0; i < blob->members.count; i++)
    map_add(&blob->member_names, c->memory, blob->members.items[i].name, &blob->members.items[i]);
  summarise_members(c, blob);
  return finish(c, blob);
}
