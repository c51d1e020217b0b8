// Models and blobs: their members lie side by side, as in a C struct.
#include "sema/model.h"

#include "sema/c_names.h"
#include "sema/calls.h"
#include "sema/fingerprint.h"
#include "sema/member.h"
#include "sema/open_model.h"
#include "sema/tensor.h"
#include "sema/weight_source.h"

#include <shape/detail/algebra.h>
#include <stdlib.h>

static bool check_member(checker *c, type *model, member *m, const ast_member *written) {
  enum { KEY = TENSOR_ATTRIBUTE_COUNT, OFFSET, FROM, RAW };
  static const char *const names[] = {TENSOR_ATTRIBUTE_NAMES, "key", "offset", "from", "raw"};
  const ast_call *found[COUNT_OF(names)];
  if (!calls_sort(c, written->type->calls, "a member of a model", names, COUNT_OF(names), found) ||
      !member_check_storage(c, model, m, written, found))
    return false;
  if (found[KEY] && !weight_source_keys(c, m, found[KEY])) return false;
  if (found[FROM] && !weight_source_shape(c, m, found[FROM])) return false;
  if (found[RAW] && !weight_source_format(c, m, found[RAW])) return false;
  if (!found[OFFSET]) return true;
  const ast_expression *value = call_only_argument(c, found[OFFSET], "offset(28)");
  return value && member_read_size(c, value, "an offset", &m->offset, &m->open_offset);
}

static bool summarise_members(checker *c, type *owner) {
  owner->depth = 1;
  for (size_t i = 0; i < owner->members.count; i++) {
    const member *m = &owner->members.items[i];
    int64_t leaves =
        shape_checked_add(owner->leaf_count, shape_checked_multiply(m->count, m->type->leaf_count));
    owner->leaf_count = leaves < 0 || leaves > LIMIT_LEAVES ? LIMIT_LEAVES + 1 : leaves;
    if (m->count && m->type->leaf_count) LIST_PUSH(c->memory, owner->leafy, m);
    if (m->count) owner->leaf_dtypes |= m->type->leaf_dtypes;
    if (m->type->depth >= owner->depth) owner->depth = m->type->depth + 1;
    size_t keys = (m->other_keys.count + 1) * (m->type->other_keys + 1);
    if (keys > LIMIT_KEYS)
      return checker_error(
          c, m->where, "a tensor has at most %d keys, counting each way to join them", LIMIT_KEYS);
    if (keys - 1 > owner->other_keys) owner->other_keys = keys - 1;
  }
  return true;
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
  if (!summarise_members(c, model) || !c_names_choose_fields(c, model)) return NULL;
  bool is_arranged =
      open_model_detect(model) ? open_model_arrange(c, model) : place_members(c, model);
  if (!is_arranged) return NULL;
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
  ok &= members_add(c, model, written->body, check_member);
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
      !member_choose_type(c, &data, blob, inner, written, attributes))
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
  return finish(c, blob);
}
