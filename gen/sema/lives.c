// A member and those that lie `over` it are a *family*: several names for the same bytes, with one
// life. Most families have one member.
//
// The bytes hold one value at a time, which belongs to the name that it was written under. A name
// that has never been written stands for the value of the member that it lies over, and that is
// how a reshape reads. To read a name whose value has since been replaced is an error:
//
//   y : v over(x);
//   step a : x -> y;
//   step b : x -> z;   // the value of x is gone
#include "sema/lives.h"

// These are indexed by member. A family's record is that of its first member.
typedef struct family_record {
  bool is_named;
  const member *holder; // the name that the present value was written under
  bool is_unread;       // nothing has read the present value, so it is a result
  member_use write;     // where that value was written,
  int write_step;       // and when
} family_record;

typedef struct tracker {
  checker *c;
  const type *owner;
  family_record *families;
  const member **meant; // whose value each member stands for; NULL until it is first used
} tracker;

static const member *member_at(const tracker *t, size_t index) {
  return &t->owner->members.items[index];
}

static const member *value_meant_by(tracker *t, size_t index) {
  size_t known = index;
  while (!t->meant[known] && member_at(t, known)->is_over) known = member_at(t, known)->under;
  if (!t->meant[known]) t->meant[known] = t->families[member_at(t, index)->family].holder;
  for (size_t i = index; i != known; i = member_at(t, i)->under) t->meant[i] = t->meant[known];
  return t->meant[index];
}

static bool report_overwrite(const tracker *t, member_use write, int step, const member *lost) {
  return checker_error(
      t->c, write.where, "step '%s' writes '%s' over '%s', whose value is still needed",
      t->owner->arena->steps.items[step].name, member_at(t, write.member)->name, lost->name);
}

// `reason` says why the value is needed at `where`.
static bool need_value(tracker *t, size_t index, location where, const char *reason) {
  const member *m = member_at(t, index);
  const family_record *family = &t->families[m->family];
  if (value_meant_by(t, index) == family->holder) return true;
  report_overwrite(t, family->write, family->write_step, m);
  diagnostics_note(t->c->report, where, "%s", reason);
  t->meant[index] = family->holder; // one error is enough
  return false;
}

static void extend_life(tracker *t, size_t family, int step) {
  arena_life *life = &t->owner->arena->lives[family];
  if (!t->families[family].is_named) life->first = step;
  life->last = step;
  t->families[family].is_named = true;
}

static bool track_read(tracker *t, member_use use, int step) {
  size_t first = member_at(t, use.member)->family;
  family_record *family = &t->families[first];
  if (!family->is_named) {
    t->owner->arena->lives[first].is_input = true;
    family->holder = t->meant[first] = member_at(t, first);
  }
  extend_life(t, first, step);
  family->is_unread = false;
  return need_value(t, use.member, use.where, "it is read here");
}

static bool track_write(tracker *t, member_use use, int step, bool is_scratch) {
  const member *m = member_at(t, use.member);
  family_record *family = &t->families[m->family];
  bool loses_result = family->is_unread && family->holder != m;
  if (loses_result) {
    report_overwrite(t, use, step, family->holder);
    diagnostics_note(t->c->report, family->write.where, "it is written here, and not yet read");
  }
  extend_life(t, m->family, step);
  *family = (family_record){true, m, !is_scratch, use, step};
  t->meant[use.member] = m;
  return !loses_result;
}

// Within a step, reads come first and writes last.
static bool track_step(tracker *t, const step_draft *step) {
  bool ok = true;
  for (size_t i = 0; i < step->reads.count; i++)
    ok &= track_read(t, step->reads.items[i], step->number);
  for (size_t i = 0; i < step->scratch.count; i++)
    ok &= track_write(t, step->scratch.items[i], step->number, true);
  for (size_t i = 0; i < step->writes.count; i++)
    ok &= track_write(t, step->writes.items[i], step->number, false);
  return ok;
}

// What is kept, and state, is needed after the last step.
static bool track_end(tracker *t, size_t index) {
  const member *m = member_at(t, index);
  const family_record *family = &t->families[m->family];
  arena_life *life = &t->owner->arena->lives[m->family];
  if (m->keep || m->is_state || family->is_unread) life->is_result = true;
  if (m->is_state || (m->keep && !family->is_named)) life->is_input = true;
  if (!family->is_named) return true;
  if (m->is_state && !family->holder->is_state)
    return need_value(t, index, m->where, "it is state, so the next run needs it");
  return !m->keep || need_value(t, index, m->where, "it is kept");
}

bool lives_settle(checker *c, type *owner, const step_draft *steps) {
  arena *details = owner->arena;
  size_t count = owner->members.count;
  details->lives = POOL_ARRAY(c->memory, arena_life, count);
  tracker t = {c, owner, POOL_ARRAY(c->memory, family_record, count),
               POOL_ARRAY(c->memory, const member *, count)};
  bool ok = true;
  for (size_t i = 0; i < details->steps.count; i++) ok &= track_step(&t, &steps[i]);
  for (size_t i = 0; i < count; i++) ok &= track_end(&t, i);

  for (size_t i = 0; i < count; i++) {
    const member *m = &owner->members.items[i];
    arena_life *life = &details->lives[i];
    if (m->is_over) {
      *life = details->lives[m->family];
      continue;
    }
    if (life->is_input) life->first = 0;
    if (life->is_result) life->last = (int)details->steps.count - 1;
    if (!t.families[i].is_named && (!life->is_result || details->steps.count == 0))
      ok = checker_error(c, m->where, "no step of arena '%s' names '%s', so it never lives",
                         owner->id.name, m->name);
  }
  return ok;
}
