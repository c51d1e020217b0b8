// Arenas. The steps give each member a life; gen/plan gives it an offset.
#include "sema/arena.h"

#include "sema/c_names.h"
#include "sema/calls.h"
#include "sema/expression.h"
#include "sema/member.h"
#include "sema/scope.h"
#include "sema/tensor.h"

#include <shape/detail/algebra.h>

// How the steps so far have named a member.
typedef struct usage {
  bool is_named;
  bool is_input;  // its first step reads it
  bool is_output; // its last step writes it
} usage;

typedef struct builder {
  checker *c;
  const ast_body *body;
  type *result;
  arena *details;
  usage *usages;  // by member
  map step_names; // to the token
} builder;

static bool check_member(checker *c, type *owner, member *m, const ast_member *written) {
  static const char *const names[] = {TENSOR_ATTRIBUTE_NAMES, "keep"};
  const ast_call *found[COUNT_OF(names)];
  if (!calls_sort(c, written->type->calls, "a member of an arena", names, COUNT_OF(names), found) ||
      !member_check_storage(c, owner, m, written, found))
    return false;
  const ast_call *keep = found[TENSOR_ATTRIBUTE_COUNT];
  m->keep = keep != NULL;
  return !keep || keep->arguments.count == 0 || call_misused(c, keep->where, "keep()");
}

typedef enum { ROLE_READ, ROLE_SCRATCH, ROLE_WRITE } role;

// Within a step, reads come first and writes last.
static bool use_member(builder *b, int step, const token *name, role as) {
  const member *m = scope_member(b->c, b->result, name);
  if (!m) return false;
  size_t index = (size_t)(m - b->result->members.items);
  if (index >= b->body->steps.items[step].members_before) {
    checker_error(b->c, name->where, "'%s' is not declared above this step", m->name);
    diagnostics_note(b->c->report, m->where, "it is declared here");
    return false;
  }
  usage *used = &b->usages[index];
  arena_life *life = &b->details->lives[index];
  if (!used->is_named) {
    *used = (usage){.is_named = true, .is_input = as == ROLE_READ};
    life->first = step;
  }
  used->is_output = as == ROLE_WRITE;
  life->last = step;
  return true;
}

static bool use_members(builder *b, int step, ast_names names, role as) {
  bool ok = true;
  for (size_t i = 0; i < names.count; i++) ok &= use_member(b, step, names.items[i], as);
  return ok;
}

static bool use_scratch(builder *b, int step, ast_calls calls) {
  static const char *const names[] = {"scratch"};
  static const char form[] = "scratch(columns, sums)";
  const ast_call *scratch;
  if (!calls_sort(b->c, calls, "a step", names, COUNT_OF(names), &scratch)) return false;
  if (!scratch) return true;
  bool ok = scratch->arguments.count > 0 || call_misused(b->c, scratch->where, form);
  for (size_t i = 0; i < scratch->arguments.count; i++) {
    const token *name = argument_name(b->c, &scratch->arguments.items[i], form);
    ok &= name && use_member(b, step, name, ROLE_SCRATCH);
  }
  return ok;
}

static bool add_step(builder *b, const ast_step *written) {
  checker *c = b->c;
  const token *name = written->name;
  const token *first = map_add(&b->step_names, c->memory, name->text, (void *)name);
  if (first) {
    checker_error(c, name->where, "there is already a step '%s'", name->text);
    diagnostics_note(c->report, first->where, "the first is here");
    return false;
  }
  const char *stem = pool_format(c->memory, "%s_step_%s", b->result->id.name, name->text);
  LIST_PUSH(c->memory, b->details->steps,
            c_names_identity(c, name->text, stem, name->where, written->keyword->doc));
  return true;
}

static bool check_steps(builder *b) {
  bool ok = true;
  for (int i = 0; i < (int)b->body->steps.count; i++) {
    const ast_step *step = &b->body->steps.items[i];
    ok &= add_step(b, step);
    ok &= use_members(b, i, step->reads, ROLE_READ);
    ok &= use_scratch(b, i, step->calls);
    ok &= use_members(b, i, step->writes, ROLE_WRITE);
  }
  return ok;
}

static bool settle_lives(builder *b) {
  bool ok = true;
  for (size_t i = 0; i < b->result->members.count; i++) {
    const member *m = &b->result->members.items[i];
    if (!b->usages[i].is_named)
      ok = checker_error(b->c, m->where, "no step of arena '%s' names '%s', so it never lives",
                         b->result->id.name, m->name);
    if (b->usages[i].is_input) b->details->lives[i].first = 0;
    if (b->usages[i].is_output || m->keep)
      b->details->lives[i].last = (int)b->details->steps.count - 1;
  }
  return ok;
}

// Settles what the planner is given: each member's alignment, and their size side by side.
static bool measure_members(builder *b) {
  type *t = b->result;
  b->details->member_align = t->align;
  for (size_t i = 0; i < t->members.count; i++) {
    member *m = &t->members.items[i];
    if (m->align < b->details->member_align) m->align = b->details->member_align;
    if (m->bytes && m->align > t->align) t->align = m->align;
    b->details->total += shape_checked_round_up(m->bytes, b->details->member_align);
    if (b->details->total >= SHAPE_BYTES_LIMIT)
      return checker_error(b->c, t->id.where, "the members of '%s' come to 2^61 bytes or more",
                           t->id.name);
  }
  return true;
}

static bool claim_names(builder *b) {
  checker *c = b->c;
  const type *t = b->result;
  bool ok = c_names_claim_type(c, t);
  for (size_t i = 0; ok && i < t->members.count; i++) {
    member *m = &t->members.items[i];
    identity *id = POOL_NEW(c->memory, identity);
    *id = c_names_identity(c, pool_format(c->memory, "%s.%s", t->id.name, m->name),
                           pool_format(c->memory, "%s_member_%s", t->id.name, m->name), m->where,
                           NULL);
    m->c_name = id->c_name;
    ok = c_names_claim(c, id, OWNER_MEMBER);
  }
  for (size_t i = 0; ok && i < b->details->steps.count; i++)
    ok = c_names_claim(c, &b->details->steps.items[i], OWNER_STEP);
  return ok;
}

static bool read_attributes(builder *b, ast_calls calls) {
  static const char *const names[] = {"align", "limit"};
  const ast_call *found[COUNT_OF(names)];
  if (!calls_sort(b->c, calls, "an arena", names, COUNT_OF(names), found) ||
      (found[0] && !call_alignment(b->c, found[0], &b->result->align)))
    return false;
  if (!found[1]) return true;
  b->details->limit_where = found[1]->where;
  const ast_expression *value = call_only_argument(b->c, found[1], "limit(65536)");
  return value && expression_at_least(b->c, value, 0, "a limit", &b->details->limit);
}

const type *check_arena(checker *c, identity id, const ast_declaration *written) {
  size_t count = written->body->members.count;
  if (count > LIMIT_ARENA_MEMBERS) {
    checker_error(c, id.where, "an arena has at most %d members", LIMIT_ARENA_MEMBERS);
    return NULL;
  }
  builder b = {c, written->body, POOL_NEW(c->memory, type), POOL_NEW(c->memory, arena),
               .usages = POOL_ARRAY(c->memory, usage, count)};
  b.details->lives = POOL_ARRAY(c->memory, arena_life, count);
  *b.result = (type){TYPE_ARENA, id, .align = 1, .arena = b.details};

  b.details->limit = INT64_MAX;
  bool ok = read_attributes(&b, written->calls);
  if (!members_add(c, b.result, b.body, check_member) || !check_steps(&b) || !settle_lives(&b) ||
      !ok || !claim_names(&b) || !measure_members(&b))
    return NULL;
  LIST_PUSH(c->memory, c->current->result->arenas, b.result);
  return b.result;
}
