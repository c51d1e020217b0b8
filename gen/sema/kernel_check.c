// A kernel's fields are checked as the members of a type that is never stored, so that they can
// name each other as the members of a model do.
#include "sema/kernel_check.h"

#include "sema/c_names.h"
#include "sema/calls.h"
#include "sema/derived.h"
#include "sema/kernel.h"
#include "sema/member.h"
#include "sema/scope.h"
#include "sema/tensor.h"

#include <shape/detail/traits.h>
#include <string.h>

enum { SCRATCH = TENSOR_ATTRIBUTE_COUNT, STATE, REPEAT, OVER, FIELD_ATTRIBUTE_COUNT };

static bool is_output_name(const char *name) {
  if (strncmp(name, "output", strlen("output")) != 0) return false;
  const char *rest = name + strlen("output");
  if (!*rest) return true;
  return rest[0] == '_' && rest[1] && strspn(rest + 1, "0123456789") == strlen(rest + 1);
}

// A bare element type makes a number, unless a declaration has taken that name.
static bool is_number(const checker *c, const ast_type *written, shape_dtype *dtype) {
  if (written->dtype || written->path.count != 1) return false;
  const char *name = written->path.items[0]->text;
  for (int i = 0; i < SHAPE_PLAIN_DTYPE_COUNT; i++) {
    *dtype = (shape_dtype)i;
    if (strcmp(shape_dtype_name(*dtype), name) == 0) return !scope_declares(c, name);
  }
  return false;
}

static bool check_number(checker *c, const member *m, const ast_type *written) {
  if (written->calls.count)
    return checker_error(c, written->calls.items[0]->where, "a number takes no attribute");
  return !is_output_name(m->name) ||
         checker_error(c, m->where, "'%s' is written, so it must be a tensor and not a number",
                       m->name);
}

// A copy of the type in which each extent that depends on the step is a `?`.
static const ast_type *open_derived_extents(checker *c, const ast_type *written, kernel_field *f) {
  ast_type *opened = POOL_NEW(c->memory, ast_type);
  *opened = *written;
  opened->axes.items = POOL_ARRAY(c->memory, ast_argument, written->axes.count);
  for (size_t i = 0; i < written->axes.count; i++) {
    opened->axes.items[i] = written->axes.items[i];
    const ast_expression *extent = written->axes.items[i].value;
    bool is_derived = false;
    if (!derived_check(c, extent, &is_derived)) return NULL;
    if (!is_derived || i >= SHAPE_MAX_RANK) continue;
    f->derived[i] = extent;
    ast_expression *unknown = POOL_NEW(c->memory, ast_expression);
    *unknown = (ast_expression){AST_UNKNOWN, .where = extent->where};
    opened->axes.items[i].value = unknown;
  }
  return opened;
}

static bool choose_type(checker *c, const type *holder, member *m, kernel_field *f,
                        const ast_type *written, const ast_call *const *attributes) {
  m->is_inline = written->dtype != NULL;
  for (int i = 0; i < TENSOR_ATTRIBUTE_COUNT; i++) m->is_inline |= attributes[i] != NULL;
  if (m->is_inline) {
    const ast_type *opened = open_derived_extents(c, written, f);
    if (opened) m->type = tensor_make(c, member_type_identity(c, holder, m), opened, attributes);
  } else {
    m->type = scope_type(c, written->path);
  }
  if (!m->type) return false;
  f->dtype = m->type->dtype;
  if (m->type->kind == TYPE_VIEW || m->type->kind == TYPE_ARENA)
    return checker_error(c, m->where, "a field is a tensor, a model or a number, and '%s' is %s",
                         m->type->id.name, m->type->kind == TYPE_VIEW ? "a view" : "an arena");
  if (type_is_handle(m->type) && !type_has_axes(m->type))
    return checker_error(c, m->where, "a field cannot be an open %s", type_kind_name(m->type));
  return true;
}

static bool check_scratch(checker *c, const kernel_field *f) {
  const type *t = f->declared->type;
  if (t->has_open_dtype)
    return checker_error(c, f->declared->where, "scratch space needs an element type");
  for (size_t i = 0; i < t->fields.count; i++) {
    const field *open = &t->fields.items[i];
    if (open->size || (!open->is_stride && f->derived[open->axis])) continue;
    return checker_error(c, f->declared->where,
                         "scratch space needs a size: write the %s of '%s' as a number%s",
                         open->is_stride ? "stride" : "extent", t->axes[open->axis].name,
                         open->is_stride ? "" : ", or in terms of the fields above");
  }
  return true;
}

static bool choose_role(checker *c, kernel_field *f, const ast_call *const *attributes) {
  for (int i = SCRATCH; i <= REPEAT; i++)
    if (!call_has_no_arguments(c, attributes[i])) return false;
  if (attributes[SCRATCH] && attributes[STATE])
    return checker_error(c, attributes[STATE]->where, "'state' excludes 'scratch'");
  f->role = is_output_name(f->declared->name) ? FIELD_OUTPUT : FIELD_INPUT;
  if (attributes[SCRATCH]) f->role = FIELD_SCRATCH;
  if (attributes[STATE]) f->role = FIELD_STATE;
  f->repeats = attributes[REPEAT] != NULL;
  const type *t = f->declared->type;
  bool is_run = type_has_axes(t) && t->layout.rank == 1;
  if (f->repeats && (f->role != FIELD_INPUT || !is_run))
    return checker_error(c, attributes[REPEAT]->where, "only a read-only field of rank 1 repeats");
  return f->role != FIELD_SCRATCH || check_scratch(c, f);
}

static bool check_field(checker *c, type *holder, member *m, const ast_member *written) {
  static const char *const names[] = {TENSOR_ATTRIBUTE_NAMES, "scratch", "state", "repeat", "over"};
  kernel_field *f = &c->declaring->kernel->fields.items[holder->members.count - 1];
  f->declared = m;
  if (written->count) return checker_error(c, written->count->where, "a field is not an array");
  if (is_number(c, written->type, &f->dtype)) return check_number(c, m, written->type);
  const ast_call *attributes[FIELD_ATTRIBUTE_COUNT];
  return calls_sort(c, written->type->calls, "a field of a kernel", names, COUNT_OF(names),
                    attributes) &&
         choose_type(c, holder, m, f, written->type, attributes) && choose_role(c, f, attributes);
}

static bool read_over(checker *c, kernel *k, kernel_field *f, const ast_call *over) {
  static const char usage[] = "over(input, other)";
  if (f->role == FIELD_INPUT)
    return checker_error(c, over->where, "'over' is for a field that is written, and '%s' is not",
                         f->declared->name);
  if (over->arguments.count == 0 || over->arguments.count > LIMIT_KERNEL_FIELDS)
    return call_misused(c, over->where, usage);
  for (size_t i = 0; i < over->arguments.count; i++) {
    const token *name = argument_name(c, &over->arguments.items[i], usage);
    const member *named = name ? scope_member(c, k->holder, name) : NULL;
    if (!named) return false;
    size_t index = (size_t)(named - k->holder->members.items);
    if (k->fields.items[index].role != FIELD_INPUT)
      return checker_error(c, name->where, "'over' names read-only tensors, and '%s' is not one",
                           name->text);
    LIST_PUSH(c->memory, f->over, index);
    f->may_share = k->fields.items[index].may_share = true;
  }
  return true;
}

// `over` is read last, since it may name a field below its own.
static bool read_overs(checker *c, kernel *k, const ast_body *body) {
  bool ok = true;
  for (size_t i = 0; i < k->fields.count; i++) {
    ast_calls calls = body->members.items[i].type->calls;
    for (size_t j = 0; j < calls.count; j++)
      if (strcmp(calls.items[j]->name->text, "over") == 0)
        ok &= read_over(c, k, &k->fields.items[i], calls.items[j]);
  }
  return ok;
}

static bool read_operator(checker *c, kernel *k, ast_calls calls) {
  static const char *const names[] = {"for"};
  static const char usage[] = "for(quantize)";
  const ast_call *call;
  if (!calls_sort(c, calls, "a kernel", names, COUNT_OF(names), &call)) return false;
  if (!call) return true;
  const token *name =
      call_only_argument(c, call, usage) ? argument_name(c, call->arguments.items, usage) : NULL;
  if (name) k->operator_name = name->text;
  return name != NULL;
}

bool check_kernel(checker *c, const ast_declaration *written, declaration *result) {
  const ast_body *body = written->body;
  size_t count = body->members.count;
  if (body->steps.count)
    return checker_error(c, body->steps.items[0].keyword->where, "only an arena has steps");
  if (count == 0 || count > LIMIT_KERNEL_FIELDS)
    return checker_error(c, result->id.where, "a kernel has 1 to %d fields", LIMIT_KERNEL_FIELDS);
  if (strcmp(result->id.name, "scratch") == 0)
    return checker_error(c, result->id.where,
                         "no step could call this kernel, since 'scratch' is a step's attribute");

  type *holder = POOL_NEW(c->memory, type);
  *holder = (type){TYPE_KERNEL, .id = result->id};
  kernel *k = POOL_NEW(c->memory, kernel);
  *k = (kernel){result->id.name, {POOL_ARRAY(c->memory, kernel_field, count), count}, holder};
  result->kind = DECLARATION_KERNEL;
  result->kernel = k;
  bool ok = read_operator(c, k, written->calls);
  return members_add(c, holder, body, check_field) && read_overs(c, k, body) && ok &&
         c_names_choose_fields(c, holder) && c_names_claim(c, &result->id, OWNER_KERNEL);
}
