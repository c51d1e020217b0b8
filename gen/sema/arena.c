// Arenas: their attributes and members. steps.c gives each member a life, and gen/plan an offset.
#include "sema/arena.h"

#include "sema/c_names.h"
#include "sema/calls.h"
#include "sema/expression.h"
#include "sema/fingerprint.h"
#include "sema/member.h"
#include "sema/operand.h"
#include "sema/scope.h"
#include "sema/step.h"
#include "sema/steps.h"
#include "sema/tensor.h"

#include <shape/detail/algebra.h>
#include <shape/detail/generated.h>
#include <string.h>

static bool read_over(checker *c, const type *owner, member *m, const ast_call *call) {
  static const char usage[] = "over(image)";
  if (!call_only_argument(c, call, usage)) return false;
  const token *name = argument_name(c, call->arguments.items, usage);
  const member *under = name ? scope_member_above(c, name) : NULL;
  if (!under) return false;
  bool is_known = !type_is_handle(m->type) && !type_is_handle(under->type);
  if (is_known && m->bytes > under->bytes) {
    checker_error(c, call->where, "'%s' has %lld bytes, so it does not fit over the %lld of '%s'",
                  m->name, (long long)m->bytes, (long long)under->bytes, under->name);
    diagnostics_note(c->report, under->where, "'%s' is declared here", under->name);
    return false;
  }
  m->is_over = true;
  m->under = (size_t)(under - owner->members.items);
  m->family = under->family;
  return true;
}

static bool is_row_major(const type *t) {
  shape_layout dense;
  return shape_layout_arrange(&dense, t->layout.extent, t->layout.rank, NULL, NULL) == SHAPE_OK &&
         shape_layout_equal(&dense, &t->layout);
}

// `_reset` copies bytes, so they must mean the same in the weight and in the member.
static const char *initial_value_problem(checker *c, const member *m, const type *given) {
  const type *wanted = m->type;
  if (m->is_array) return "an array has none";
  if (!type_has_axes(wanted) || !type_has_axes(given))
    return given == wanted ? NULL : "it has another type";
  operand state = operand_of_type(wanted), weight = operand_of_type(given);
  bool is_reshape = !operands_have_same_axes(&state, &weight) && given->dtype == wanted->dtype &&
                    given->count == wanted->count && is_row_major(given) && is_row_major(wanted);
  return is_reshape ? NULL : operand_problem(c->memory, wanted, &weight, NULL);
}

static bool read_state(checker *c, type *owner, member *m, const ast_call *call) {
  m->is_state = owner->arena->has_state = true;
  if (call->arguments.count == 0) return true;
  const ast_expression *value = call_only_argument(c, call, "state() or state(weights.initial)");
  m->initial = value ? arena_find_weight(c, owner, value) : NULL;
  if (!m->initial) return false;
  if (owner->is_open) return true; // check_open refuses it
  const char *problem = initial_value_problem(c, m, m->initial->type);
  return !problem || checker_error(c, value->where, "'%s' cannot be the initial value of '%s': %s",
                                   m->initial->path, m->name, problem);
}

static bool check_member(checker *c, type *owner, member *m, const ast_member *written) {
  enum { KEEP = TENSOR_ATTRIBUTE_COUNT, STATE, OVER };
  static const char *const names[] = {TENSOR_ATTRIBUTE_NAMES, "keep", "state", "over"};
  const ast_call *found[COUNT_OF(names)];
  if (!calls_sort(c, written->type->calls, "a member of an arena", names, COUNT_OF(names), found) ||
      !member_check_storage(c, owner, m, written, found))
    return false;
  m->family = owner->members.count - 1;
  owner->is_open |= type_is_handle(m->type);
  m->keep = found[KEEP] != NULL;
  return call_has_no_arguments(c, found[KEEP]) &&
         (!found[STATE] || read_state(c, owner, m, found[STATE])) &&
         (!found[OVER] || read_over(c, owner, m, found[OVER]));
}

// Settles what the planner is given: the first member of each family has the room and the alignment
// that all of it needs. On entry `t->align` is the declared alignment.
static bool measure_members(checker *c, type *t) {
  int64_t declared = t->align, *total = &t->arena->total;
  t->arena->member_align = declared;
  for (member *m = t->members.items; m < t->members.items + t->members.count; m++) {
    member *first = &t->members.items[m->family];
    int64_t grain = m->kernel_align > declared ? m->kernel_align : declared;
    if (m->align < grain) m->align = grain;
    m->room = shape_checked_round_up(m->bytes, grain);
    if (type_is_handle(m->type) && m->room == 0) m->room = grain; // it need not stay empty
    if (m->room > first->room) first->room = m->room;
    if (m->room && m->align > first->align) first->align = m->align;
  }
  for (const member *m = t->members.items; m < t->members.items + t->members.count; m++) {
    if (m->is_over || m->room == 0) continue;
    if (m->align > t->align) t->align = m->align;
    *total += shape_checked_round_up(m->room, m->align);
    if (*total >= SHAPE_BYTES_LIMIT)
      return checker_error(c, t->id.where, "the members of '%s' come to 2^61 bytes or more",
                           t->id.name);
  }
  *total = shape_checked_round_up(*total, t->align);
  return true;
}

// `word` stands between the names of the arena and the member: net_scratch_member_stem.
static identity *member_identity(checker *c, const type *t, const member *m, const char *word) {
  identity *id = POOL_NEW(c->memory, identity);
  *id = c_names_identity(c, pool_format(c->memory, "%s.%s", t->id.name, m->name),
                         pool_format(c->memory, "%s_%s_%s", t->id.name, word, m->name), m->where,
                         NULL);
  return id;
}

static bool claim_names(checker *c, type *t) {
  bool ok = c_names_claim_type(c, t);
  for (size_t i = 0; ok && i < t->members.count; i++) {
    member *m = &t->members.items[i];
    if (m->is_scratch) continue;
    const identity *function = member_identity(c, t, m, "member");
    const identity *offset = member_identity(c, t, m, "offset");
    m->c_name = function->c_name;
    m->offset_macro = offset->macro;
    ok = c_names_claim(c, function, OWNER_MEMBER) && c_names_claim(c, offset, OWNER_OFFSET);
  }
  for (size_t i = 0; ok && i < t->arena->steps.count; i++)
    ok = c_names_claim(c, &t->arena->steps.items[i], OWNER_STEP);
  return ok;
}

static bool read_attributes(checker *c, type *t, ast_calls calls) {
  enum { ALIGN, LIMIT, SEALED };
  static const char *const names[] = {"align", "limit", "sealed"};
  const ast_call *found[COUNT_OF(names)];
  if (!calls_sort(c, calls, "an arena", names, COUNT_OF(names), found) ||
      !call_has_no_arguments(c, found[SEALED]) ||
      (found[ALIGN] && !call_alignment(c, found[ALIGN], &t->align)))
    return false;
  t->arena->is_sealed = found[SEALED] != NULL;
  if (!found[LIMIT]) return true;
  t->arena->limit_where = found[LIMIT]->where;
  const ast_expression *value = call_only_argument(c, found[LIMIT], "limit(65536)");
  return value && expression_at_least(c, value, 0, "a limit", &t->arena->limit);
}

// Kernels' scratch space counts, so this is checked again after the steps.
static bool check_open_count(checker *c, const type *t) {
  return !t->is_open || t->members.count <= LIMIT_OPEN_ARENA_MEMBERS ||
         checker_error(c, t->id.where, "an open arena has at most %d members",
                       LIMIT_OPEN_ARENA_MEMBERS);
}

// Before the steps, so that only state can have named weights.
static bool check_open(checker *c, const type *t) {
  const arena *details = t->arena;
  if (!t->is_open) return true;
  if (details->is_sealed)
    return checker_error(c, t->id.where, "arena '%s' is open, so it cannot be sealed", t->id.name);
  if (details->limit_where.file)
    return checker_error(c, details->limit_where,
                         "arena '%s' is open, so it has no size to hold against a limit",
                         t->id.name);
  if (details->weights)
    return checker_error(c, details->weights_where,
                         "arena '%s' is open, so its state can start only as zeros", t->id.name);
  return check_open_count(c, t);
}

static bool check_seal(checker *c, const type *t) {
  const arena *details = t->arena;
  for (size_t i = 0; details->is_sealed && i < details->steps.count; i++)
    if (!details->calls[i])
      return checker_error(c, details->steps.items[i].where,
                           "arena '%s' is sealed, so each step must call a kernel or a conversion",
                           t->id.name);
  return true;
}

// Weights are of use only with the steps that they were made for. The header of a model from
// another file knows nothing of this arena, so that model must stay as it is.
static void tie_weights_to_steps(const type *t) {
  const arena *details = t->arena;
  bool has_calls = false;
  for (size_t i = 0; i < details->steps.count; i++) has_calls |= details->calls[i] != NULL;
  if (!has_calls || !details->weights || details->weights->id.where.file != t->id.where.file)
    return;
  type *weights = shape_drop_const(details->weights);
  weights->fingerprint = fingerprint_with_steps(weights, t);
}

const type *check_arena(checker *c, identity id, const ast_declaration *written) {
  if (written->body->members.count > LIMIT_ARENA_MEMBERS) {
    checker_error(c, id.where, "an arena has at most %d members", LIMIT_ARENA_MEMBERS);
    return NULL;
  }
  type *t = POOL_NEW(c->memory, type);
  *t = (type){TYPE_ARENA, id, .align = 1, .arena = POOL_NEW(c->memory, arena)};
  t->arena->limit = INT64_MAX;
  bool ok = read_attributes(c, t, written->calls);
  if (!members_add(c, t, written->body, check_member) || !check_open(c, t) ||
      !check_steps(c, t, written->body) || !ok || !check_open_count(c, t) || !check_seal(c, t) ||
      !claim_names(c, t) || !measure_members(c, t))
    return NULL;
  tie_weights_to_steps(t);
  LIST_PUSH(c->memory, c->current->result->arenas, t);
  return t;
}
