#include "sema/step.h"

#include "sema/calls.h"
#include "sema/expression.h"
#include "sema/open_operand.h"
#include "sema/operand.h"
#include "sema/scope.h"

#include <float.h>
#include <shape/detail/traits.h>
#include <string.h>

static bool report_unknown_label(const step_draft *step, const token *label,
                                 const char *const *names, size_t count) {
  const declaration *callee = step->call->callee;
  spelling search = {.word = label->text};
  for (size_t i = 0; i < count; i++) spelling_consider(&search, names[i]);
  checker_error(step->c, label->where, "'%s' takes no '%s'%s", callee->id.name, label->text,
                checker_hint(step->c, &search));
  diagnostics_note(step->c->report, callee->id.where, "it is declared here");
  return false;
}

bool step_sort_arguments(const step_draft *step, const char *const *names, size_t count,
                         const ast_expression **found) {
  ast_arguments written = step->written_call->arguments;
  for (size_t i = 0; i < count; i++) found[i] = NULL;
  for (size_t i = 0; i < written.count; i++) {
    const ast_argument *given = &written.items[i];
    if (!given->label)
      return call_misused(step->c, given->value->where, "conv(filter: weights.a, stride: 2)");
    size_t slot = 0;
    while (slot < count && strcmp(names[slot], given->label->text) != 0) slot++;
    if (slot == count) return report_unknown_label(step, given->label, names, count);
    if (found[slot])
      return checker_error(step->c, given->label->where, "'%s' is given twice", names[slot]);
    found[slot] = given->value;
  }
  return true;
}

// The half types are passed as floats too.
static bool round_to_float(checker *c, step_argument *argument) {
  static const double ROUNDS_TO_INFINITY = 0x1.ffffffp127;
  double *real = &argument->real;
  if (*real >= ROUNDS_TO_INFINITY || *real <= -ROUNDS_TO_INFINITY)
    return checker_error(c, argument->where, "this is too large for '%s', which is a float",
                         argument->name);
  if (*real > FLT_MAX) *real = FLT_MAX;
  if (*real < -FLT_MAX) *real = -FLT_MAX;
  *real = (float)*real;
  return true;
}

bool step_read_number(checker *c, const ast_expression *value, step_argument *argument) {
  shape_dtype dtype = argument->dtype;
  argument->kind = ARGUMENT_NUMBER;
  argument->where = value->where;
  if (value->kind == AST_REAL && !shape_dtype_is_float(dtype))
    return checker_error(c, value->where, "'%s' is %s, so it takes a whole number", argument->name,
                         shape_dtype_name(dtype));
  if (value->kind != AST_REAL && !expression_value(c, value, &argument->integer)) return false;
  if (!shape_dtype_is_float(dtype))
    return integer_fits(argument->integer, dtype) ||
           checker_error(c, value->where, "%lld does not fit '%s', which is %s",
                         (long long)argument->integer, argument->name, shape_dtype_name(dtype));
  argument->real = value->kind == AST_REAL ? value->real : (double)argument->integer;
  return dtype == SHAPE_F64 || round_to_float(c, argument);
}

bool expression_is_none(const ast_expression *value) {
  return value->kind == AST_FUNCTION && value->call->arguments.count == 0 &&
         strcmp(value->call->name->text, "none") == 0;
}

static const type *find_model(checker *c, type *owner, const ast_expression *value) {
  if (value->kind != AST_PATH || value->path.count < 2) {
    checker_error(c, value->where, "expected a member of a model, such as weights.bias");
    return NULL;
  }
  const token *name = value->path.items[0];
  const declaration *found = scope_find(c, name);
  if (!found) return NULL;
  if (!found->type || found->type->kind != TYPE_MODEL) {
    checker_error(c, name->where, "weights come from a model, and '%s' is not one", name->text);
    return NULL;
  }
  if (type_is_handle(found->type) && !owner->is_open) {
    checker_error(c, name->where, "'%s' is open, so only an open arena can take weights from it",
                  name->text);
    return NULL;
  }
  arena *details = owner->arena;
  if (!details->weights) {
    details->weights = found->type;
    details->weights_where = name->where;
  }
  if (details->weights == found->type) return found->type;
  checker_error(c, name->where, "all the weights of '%s' come from one model", owner->id.name);
  diagnostics_note(c->report, details->weights_where, "'%s' is named here",
                   details->weights->id.name);
  return NULL;
}

// In an open model a tensor lies wherever `_bind` finds it, and a nested model need be no struct.
static const weight_reference *settle_open_weight(checker *c, weight_reference *found,
                                                  location where) {
  found->align = found->type->align;
  if (type_has_axes(found->type)) return found;
  checker_error(c, where, "a weight of an open model is a tensor, and '%s' is not", found->path);
  return NULL;
}

const weight_reference *arena_find_weight(checker *c, type *owner, const ast_expression *value) {
  const type *model = find_model(c, owner, value);
  if (!model) return NULL;
  weight_reference *found = POOL_NEW(c->memory, weight_reference);
  *found = (weight_reference){.path = model->id.name, .type = model};
  int64_t offset = 0;
  for (size_t i = 1; i < value->path.count; i++) {
    const token *name = value->path.items[i];
    const member *m = scope_member(c, found->type, name);
    if (!m) return NULL;
    if (m->is_array) {
      checker_error(c, name->where, "'%s' is an array, so it is not one weight", m->name);
      return NULL;
    }
    LIST_PUSH(c->memory, found->members, m);
    found->path = pool_format(c->memory, "%s.%s", found->path, m->name);
    found->type = m->type;
    offset += m->offset;
  }
  if (type_is_handle(model)) return settle_open_weight(c, found, value->where);
  found->align = model->align;
  while (offset % found->align != 0) found->align /= 2;
  return found;
}

bool step_read_weight(const step_draft *step, const ast_expression *value,
                      step_argument *argument) {
  argument->kind = ARGUMENT_WEIGHT;
  argument->where = value->where;
  argument->weight = arena_find_weight(step->c, step->owner, value);
  return argument->weight != NULL;
}

bool step_take_member(const step_draft *step, member_use use, step_argument *argument) {
  const member *m = &step->owner->members.items[use.member];
  argument->kind = ARGUMENT_MEMBER;
  argument->member = use.member;
  argument->where = use.where;
  return !m->is_array ||
         checker_error(step->c, use.where, "'%s' is an array, so it is not one operand", m->name);
}

const type *step_operand_type(const step_draft *step, const step_argument *argument) {
  if (argument->kind == ARGUMENT_WEIGHT) return argument->weight->type;
  return step->owner->members.items[argument->member].type;
}

const char *step_operand_name(const step_draft *step, const step_argument *argument) {
  if (argument->kind == ARGUMENT_WEIGHT) return argument->weight->path;
  return step->owner->members.items[argument->member].name;
}

const char *step_operand_problem(const step_draft *step, const step_argument *argument,
                                 const type *wanted, bool takes_run, formula *values) {
  pool *memory = step->c->memory;
  const type *given = step_operand_type(step, argument);
  if (type_is_handle(given) || wanted->is_open)
    return open_operand_problem(memory, wanted, given, takes_run, values);
  const operand tensor = operand_of_type(given);
  int64_t numbers[2 * SHAPE_MAX_RANK] = {0};
  const char *problem = takes_run ? kernel_field_problem(memory, wanted, &tensor, numbers)
                                  : operand_problem(memory, wanted, &tensor, numbers);
  for (size_t i = 0; i < wanted->fields.count; i++) values[i] = formula_constant(numbers[i]);
  return problem;
}

bool step_refuse_operand(const step_draft *step, const step_argument *argument, const char *problem,
                         location wanted) {
  checker_error(step->c, argument->where, "'%s' cannot be the '%s' of '%s': %s",
                step_operand_name(step, argument), argument->name, step->call->callee->id.name,
                problem);
  diagnostics_note(step->c->report, wanted, "what it takes is declared here");
  return false;
}

bool step_align_operand(const step_draft *step, const step_argument *argument, const type *wanted) {
  if (type_is_empty(step_operand_type(step, argument))) return true;
  if (argument->kind == ARGUMENT_MEMBER) {
    member *m = &step->owner->members.items[argument->member];
    if (m->kernel_align < wanted->align) m->kernel_align = wanted->align;
    return true;
  }
  if (argument->weight->align >= wanted->align) return true;
  const char *problem = pool_format(step->c->memory, "it is aligned to %lld bytes, not %lld",
                                    (long long)argument->weight->align, (long long)wanted->align);
  return step_refuse_operand(step, argument, problem, wanted->id.where);
}
