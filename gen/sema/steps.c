// A step names members on both sides of `->` and in `scratch(...)`, and may call one kernel or
// conversion.
#include "sema/steps.h"

#include "sema/c_names.h"
#include "sema/calls.h"
#include "sema/lives.h"
#include "sema/scope.h"
#include "sema/step_convert.h"
#include "sema/step_kernel.h"

#include <string.h>

static bool use_member(const step_draft *step, const ast_step *written, const token *name,
                       member_uses *uses) {
  checker *c = step->c;
  const member *m = scope_member(c, step->owner, name);
  if (!m) return false;
  size_t index = (size_t)(m - step->owner->members.items);
  if (index >= written->members_before) {
    checker_error(c, name->where, "'%s' is not declared above this step", m->name);
    diagnostics_note(c->report, m->where, "it is declared here");
    return false;
  }
  LIST_PUSH(c->memory, *uses, (member_use){index, name->where});
  return true;
}

static bool use_members(const step_draft *step, const ast_step *written, ast_names names,
                        member_uses *uses) {
  bool ok = true;
  for (size_t i = 0; i < names.count; i++) ok &= use_member(step, written, names.items[i], uses);
  return ok;
}

static bool use_scratch(step_draft *step, const ast_step *written, const ast_call *scratch) {
  static const char usage[] = "scratch(columns, sums)";
  bool ok = scratch->arguments.count > 0 || call_misused(step->c, scratch->where, usage);
  for (size_t i = 0; i < scratch->arguments.count; i++) {
    const token *name = argument_name(step->c, &scratch->arguments.items[i], usage);
    ok &= name && use_member(step, written, name, &step->scratch);
  }
  for (size_t i = 0; i < step->scratch.count; i++)
    step->owner->members.items[step->scratch.items[i].member].is_named_scratch = true;
  return ok;
}

static bool find_callee(step_draft *step, const ast_call *call) {
  checker *c = step->c;
  const token *name = call->name;
  spelling search = {.word = name->text};
  spelling_consider(&search, "scratch");
  if (search.best && !scope_declares(c, name->text))
    return checker_error(c, name->where, "a step has no attribute '%s'%s", name->text,
                         checker_hint(c, &search));
  const declaration *callee = scope_find(c, name);
  if (!callee) return false;
  if (callee->kind != DECLARATION_KERNEL && callee->kind != DECLARATION_CONVERT) {
    checker_error(c, name->where, "a step calls a kernel or a conversion, and '%s' is neither",
                  name->text);
    diagnostics_note(c->report, callee->id.where, "it is declared here");
    return false;
  }
  step->written_call = call;
  step->call = POOL_NEW(c->memory, step_call);
  step->call->callee = callee;
  return true;
}

static bool read_calls(step_draft *step, const ast_step *written) {
  const ast_call *scratch = NULL, *other = NULL;
  for (size_t i = 0; i < written->calls.count; i++) {
    const ast_call *call = written->calls.items[i];
    bool is_scratch = strcmp(call->name->text, "scratch") == 0;
    const ast_call **slot = is_scratch ? &scratch : &other;
    if (*slot) {
      checker_error(step->c, call->name->where,
                    is_scratch ? "'scratch' is given twice" : "a step calls only one function");
      diagnostics_note(step->c->report, (*slot)->where, "the first is here");
      return false;
    }
    *slot = call;
  }
  return (!scratch || use_scratch(step, written, scratch)) && (!other || find_callee(step, other));
}

static bool name_step(step_draft *step, const ast_step *written, map *names) {
  checker *c = step->c;
  const token *name = written->name;
  identity *id = &step->owner->arena->steps.items[step->number];
  const char *stem = pool_format(c->memory, "%s_step_%s", step->owner->id.name, name->text);
  *id = c_names_identity(c, name->text, stem, name->where, written->keyword->doc);
  step->id = id;
  const identity *first = map_add(names, c->memory, name->text, id);
  if (!first) return true;
  checker_error(c, name->where, "there is already a step '%s'", name->text);
  diagnostics_note(c->report, first->where, "the first is here");
  return false;
}

static size_t count_scratch_fields(const step_draft *step) {
  const kernel *k = step->call ? step->call->callee->kernel : NULL;
  size_t count = 0;
  for (size_t i = 0; k && i < k->fields.count; i++)
    count += k->fields.items[i].role == FIELD_SCRATCH;
  return count;
}

// Moves the members into an array that also has room for the kernels' scratch space.
static bool make_room(checker *c, type *owner, const step_draft *steps) {
  size_t count = owner->members.count;
  for (size_t i = 0; i < owner->arena->steps.count; i++) count += count_scratch_fields(&steps[i]);
  if (count > LIMIT_ARENA_MEMBERS)
    return checker_error(c, owner->id.where,
                         "an arena has at most %d members, its kernels' scratch space included",
                         LIMIT_ARENA_MEMBERS);
  if (count == owner->members.count) return true;
  member *moved = POOL_ARRAY(c->memory, member, count);
  owner->member_names = (map){0};
  for (size_t i = 0; i < owner->members.count; i++) {
    moved[i] = owner->members.items[i];
    map_add(&owner->member_names, c->memory, moved[i].name, &moved[i]);
  }
  owner->members.items = moved;
  return true;
}

static bool check_calls(checker *c, arena *details, step_draft *steps) {
  details->calls = POOL_ARRAY(c->memory, const step_call *, details->steps.count);
  details->can_run = details->steps.count > 0;
  bool ok = true;
  for (size_t i = 0; i < details->steps.count && !diagnostics_are_full(c->report); i++) {
    step_draft *step = &steps[i];
    details->calls[i] = step->call;
    if (!step->call)
      details->can_run = false;
    else if (step->call->callee->kernel)
      ok &= step_call_kernel(step);
    else
      ok &= step_call_conversion(step);
  }
  return ok && !diagnostics_are_full(c->report);
}

bool check_steps(checker *c, type *owner, const ast_body *body) {
  arena *details = owner->arena;
  size_t count = body->steps.count;
  details->steps.items = POOL_ARRAY(c->memory, identity, count);
  details->steps.count = count;
  step_draft *steps = POOL_ARRAY(c->memory, step_draft, count);
  map names = {0};
  bool ok = true;
  for (size_t i = 0; i < count; i++) {
    const ast_step *written = &body->steps.items[i];
    step_draft *step = &steps[i];
    *step = (step_draft){c, owner, .number = (int)i};
    ok &= name_step(step, written, &names);
    ok &= use_members(step, written, written->reads, &step->reads);
    ok &= read_calls(step, written);
    ok &= use_members(step, written, written->writes, &step->writes);
  }
  return ok && make_room(c, owner, steps) && check_calls(c, details, steps) &&
         lives_settle(c, owner, steps);
}
