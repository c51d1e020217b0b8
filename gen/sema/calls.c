// The forms that attributes and view steps share.
#include "sema/calls.h"

#include "sema/expression.h"
#include "sema/scope.h"
#include "support/text.h"

#include <string.h>

static void report_unknown(checker *c, const token *name, const char *owner,
                           const char *const *names, size_t count) {
  spelling search = {.word = name->text};
  text list = {0};
  for (size_t i = 0; i < count; i++) {
    spelling_consider(&search, names[i]);
    text_add(&list, i == 0 ? "; it takes " : i + 1 < count ? ", " : " and ");
    text_add(&list, names[i]);
  }
  const char *known = text_finish(&list, c->memory);
  checker_error(c, name->where, "%s has no attribute '%s'%s", owner, name->text,
                search.best ? checker_hint(c, &search) : known);
}

bool calls_sort(checker *c, ast_calls calls, const char *owner, const char *const *names,
                size_t count, const ast_call **found) {
  for (size_t i = 0; i < count; i++) found[i] = NULL;
  for (size_t i = 0; i < calls.count; i++) {
    const token *name = calls.items[i]->name;
    size_t slot = 0;
    while (slot < count && strcmp(names[slot], name->text) != 0) slot++;
    if (slot == count) {
      report_unknown(c, name, owner, names, count);
      return false;
    }
    if (found[slot]) {
      checker_error(c, name->where, "'%s' is given twice", name->text);
      diagnostics_note(c->report, found[slot]->where, "the first is here");
      return false;
    }
    found[slot] = calls.items[i];
  }
  return true;
}

bool call_misused(checker *c, location where, const char *usage) {
  return checker_error(c, where, "expected the form %s", usage);
}

const ast_expression *call_only_argument(checker *c, const ast_call *call, const char *usage) {
  if (call->arguments.count == 1 && !call->arguments.items[0].label)
    return call->arguments.items[0].value;
  call_misused(c, call->where, usage);
  return NULL;
}

bool call_has_no_arguments(checker *c, const ast_call *call) {
  return !call || call->arguments.count == 0 ||
         call_misused(c, call->where, pool_format(c->memory, "%s()", call->name->text));
}

const token *argument_name(checker *c, const ast_argument *argument, const char *usage) {
  const ast_expression *value = argument->value;
  if (!argument->label && value->kind == AST_PATH && value->path.count == 1)
    return value->path.items[0];
  call_misused(c, ast_argument_location(argument), usage);
  return NULL;
}

bool call_alignment(checker *c, const ast_call *call, int64_t *align) {
  const ast_expression *value = call_only_argument(c, call, "align(64)");
  if (!value || !expression_value(c, value, align)) return false;
  if (*align < 1 || (*align & (*align - 1)) || *align > LIMIT_ALIGN)
    return checker_error(c, value->where, "an alignment is a power of two up to 2^28, not %lld",
                         (long long)*align);
  return true;
}

static int claim_axis(checker *c, const axis *axes, int rank, const token *name, unsigned *seen) {
  int found = scope_axis(c, axes, rank, name);
  if (found < 0 || !seen) return found;
  if (*seen >> found & 1U) {
    checker_error(c, name->where, "axis '%s' is named twice", name->text);
    return -1;
  }
  *seen |= 1U << found;
  return found;
}

bool call_names_every_axis(checker *c, const ast_call *call, const axis *axes, int rank,
                           unsigned seen) {
  for (int i = 0; i < rank; i++)
    if (!(seen >> i & 1U))
      return checker_error(c, call->where, "'%s' must name every axis; '%s' is missing",
                           call->name->text, axes[i].name);
  return true;
}

bool call_axis_order(checker *c, const ast_call *call, const axis *axes, int rank, int *order) {
  const char *usage = pool_format(c->memory, "%s(h, w, c)", call->name->text);
  unsigned seen = 0;
  for (size_t i = 0; i < call->arguments.count; i++) {
    const token *name = argument_name(c, &call->arguments.items[i], usage);
    int found = name ? claim_axis(c, axes, rank, name, &seen) : -1;
    if (found < 0) return false;
    order[i] = found;
  }
  return call_names_every_axis(c, call, axes, rank, seen);
}

int argument_axis(checker *c, const ast_argument *argument, const axis *axes, int rank,
                  const char *usage, unsigned *seen) {
  if (argument->label) return claim_axis(c, axes, rank, argument->label, seen);
  call_misused(c, argument->value->where, usage);
  return -1;
}
