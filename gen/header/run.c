// An arena's `_run` and `_reset`. Every argument of a step is a literal or a constant address, so a
// kernel that is inlined gets constant extents and strides. Initialisers go by position, since
// C++11 has no designators; a comment names each field.
//
// In an open arena, addresses come from its slots and extents from its sizes.
#include "emit/steps.h"

#include <shape/detail/traits.h>
#include <string.h>

enum { LINE_WIDTH = 100 };
#define FIELD_INDENT "        "

static const char *weights_parameter(emitter *e, const type *t) {
  const type *weights = t->arena->weights;
  return weights ? pool_format(e->memory, ", const %s *weights", weights->id.c_name) : "";
}

// An empty member of a model has no field.
static bool reads_weight(const step_argument *argument) {
  return argument->kind == ARGUMENT_WEIGHT && !type_is_empty(argument->weight->type);
}

static bool steps_read_weights(const arena *details) {
  for (size_t i = 0; i < details->steps.count; i++)
    for (size_t j = 0; j < details->calls[i]->arguments.count; j++)
      if (reads_weight(&details->calls[i]->arguments.items[j])) return true;
  return false;
}

static bool steps_call_kernels(const arena *details) {
  for (size_t i = 0; i < details->steps.count; i++)
    if (details->calls[i]->callee->kernel) return true;
  return false;
}

static int64_t initial_bytes(const member *m) {
  return m->initial->type->bytes < m->bytes ? m->initial->type->bytes : m->bytes;
}

// A field of the weights, as C.
typedef struct {
  const char *path;
  bool is_pointer; // as an open model's field for anything fixed is
} weight_field;

static weight_field find_weight(emitter *e, const type *t, const weight_reference *weight) {
  weight_field found = {"weights", true};
  bool is_in_handle = type_is_handle(t->arena->weights);
  bool has_pointer_structs = !type_can_be_placed(t->arena->weights);
  for (size_t i = 0; i < weight->members.count; i++) {
    const member *m = weight->members.items[i];
    const char *access = found.is_pointer ? "->" : ".";
    found.path = pool_format(e->memory, "%s%s%s", found.path, access, m->c_name);
    bool is_pointer_struct = has_pointer_structs && !type_has_axes(m->type);
    found.is_pointer = is_in_handle && !type_is_handle(m->type) && !is_pointer_struct;
    if (found.is_pointer) is_in_handle = false;
    if (type_is_handle(m->type)) has_pointer_structs = !type_can_be_placed(m->type);
  }
  return found;
}

static const char *weight_address(emitter *e, const type *t, const weight_reference *weight) {
  const weight_field found = find_weight(e, t, weight);
  if (type_is_handle(weight->type)) return pool_join(e->memory, found.path, ".data");
  return found.is_pointer ? found.path : pool_join(e->memory, "&", found.path);
}

// A `void *` to the argument's first element, or NULL if there is none.
static const char *address_of(emitter *e, const type *t, const step_argument *argument) {
  if (argument->kind == ARGUMENT_MEMBER && !t->is_open) {
    int64_t offset = t->members.items[argument->member].offset + argument->start;
    return pool_format(e->memory, "shape_arena_at(arena, %lld)", (long long)offset);
  }
  const char *base = NULL;
  if (argument->kind == ARGUMENT_MEMBER)
    base = pool_format(e->memory, "shape_arena_element(arena->data, &arena->shape_slots[%zu], 0)",
                       argument->member);
  else if (reads_weight(argument))
    base = pool_format(e->memory, "shape_drop_const(%s)", weight_address(e, t, argument->weight));
  if (!base || argument->start == 0) return base;
  return pool_format(e->memory, "shape_arena_at(%s, %lld)", base, (long long)argument->start);
}

static const char *number_literal(emitter *e, const step_argument *number) {
  if (number->dtype == SHAPE_BOOL) return number->integer ? "true" : "false";
  const char *digits = emit_number(e, number);
  if (!shape_dtype_is_float(number->dtype))
    return number->integer == INT64_MIN ? "INT64_MIN" : digits;
  return pool_format(e->memory, "%s%s%s", digits, strpbrk(digits, ".e") ? "" : ".0",
                     number->dtype == SHAPE_F64 ? "" : "F");
}

static const char *pointer_to(emitter *e, const char *qualifier, const char *target,
                              const char *address) {
  return address ? pool_format(e->memory, "(%s%s *)%s", qualifier, target, address) : "NULL";
}

// `_init` has found that each size of a member fits, and a weight's is compared with its handle.
static const char *field_value(emitter *e, formula value) {
  value = formula_fixed(e->memory, value);
  const char *checked = formula_checked_text(e->memory, value, NO_HANDLE);
  return formula_is_constant(value) ? checked : pool_join(e->memory, "(ptrdiff_t)", checked);
}

static const char *dtype_of(emitter *e, const type *t, const step_argument *argument) {
  if (!argument->weight || !argument->weight->type->has_open_dtype)
    return emit_dtype(e, argument->dtype);
  return pool_join(e->memory, find_weight(e, t, argument->weight).path, ".dtype");
}

static const char *value_of(emitter *e, const type *t, const step_argument *argument) {
  if (argument->kind == ARGUMENT_NUMBER) return number_literal(e, argument);
  const type *taken_as = argument->taken_as;
  const char *address = address_of(e, t, argument);
  const char *qualifier = argument->is_written ? "" : "const ";
  if (!taken_as) return pointer_to(e, qualifier, emit_element(argument->dtype), address);
  if (!type_is_handle(taken_as)) return pointer_to(e, qualifier, taken_as->id.c_name, address);
  text handle = {0};
  const char *element = taken_as->has_open_dtype ? "void" : emit_element(taken_as->dtype);
  text_format(&handle, "{%s", pointer_to(e, "", element, address));
  for (size_t i = 0; i < taken_as->fields.count; i++)
    text_format(&handle, ", %s", field_value(e, argument->handle_values[i]));
  if (taken_as->has_open_dtype) text_format(&handle, ", %s", dtype_of(e, t, argument));
  text_add(&handle, argument->is_written ? ", false}" : ", true}");
  return text_finish(&handle, e->memory);
}

// An operand has a line of its own, and numbers share lines.
static const char *list_fields(emitter *e, const type *t, const step_call *call) {
  text list = {0};
  size_t line_start = 0;
  for (size_t i = 0; i < call->arguments.count; i++) {
    const step_argument *argument = &call->arguments.items[i];
    const char *item =
        pool_format(e->memory, "%s /* %s */", value_of(e, t, argument), argument->name);
    bool follows_number = i > 0 && argument[-1].kind == ARGUMENT_NUMBER;
    bool fits = list.length - line_start + strlen(item) + strlen(", };") <= LINE_WIDTH;
    if (argument->kind == ARGUMENT_NUMBER && follows_number && fits) {
      text_add(&list, ", ");
    } else {
      text_separate(&list, ",\n");
      line_start = list.length;
      text_add(&list, FIELD_INDENT);
    }
    text_add(&list, item);
  }
  return text_finish(&list, e->memory);
}

// A conversion takes a handle by its address, so write_conversion_call has declared it.
static const char *list_parameters(emitter *e, const type *t, const step_call *call) {
  text list = {0};
  for (size_t i = 0; i < call->arguments.count; i++) {
    const step_argument *argument = &call->arguments.items[i];
    text_separate(&list, ", ");
    if (argument->taken_as && type_is_handle(argument->taken_as))
      text_format(&list, "&%s", argument->name);
    else
      text_add(&list, value_of(e, t, argument));
    bool is_source = i == 1;
    if (is_source && call->callee->conversion->takes_sizes) text_add(&list, ", sizes");
  }
  return text_finish(&list, e->memory);
}

static const char *list_members(emitter *e, const type *t, const step_call *call, bool written) {
  text names = {0};
  for (size_t i = 0; i < call->arguments.count; i++) {
    const step_argument *argument = &call->arguments.items[i];
    if (argument->kind != ARGUMENT_MEMBER || argument->is_written != written) continue;
    if (t->members.items[argument->member].is_scratch) continue;
    text_separate(&names, ", ");
    text_add(&names, t->members.items[argument->member].name);
  }
  return text_finish(&names, e->memory);
}

static const char *step_summary(emitter *e, const type *t, const step_call *call) {
  const char *read = list_members(e, t, call, false), *written = list_members(e, t, call, true);
  return pool_format(e->memory, "%s%s->%s%s", read, *read ? " " : "", *written ? " " : "", written);
}

// The condition that an open weight was not made for the arena's sizes. "" if no step reads one.
static const char *weights_differ(emitter *e, const type *t, const step_call *call) {
  text condition = {0};
  for (size_t i = 0; i < call->arguments.count; i++) {
    const weight_reference *weight = call->arguments.items[i].weight;
    for (size_t j = 0; weight && j < weight->type->fields.count; j++) {
      const field *f = &weight->type->fields.items[j];
      text_separate(&condition, " || ");
      text_format(&condition, "%s.%s != %s", find_weight(e, t, weight).path, f->name,
                  formula_checked_text(e->memory, *f->size, NO_HANDLE));
    }
  }
  return text_finish(&condition, e->memory);
}

#include "run.inc"

static void write_run(emitter *e, const type *t) {
  write_run_opening(e, t);
  for (size_t i = 0; i < t->arena->steps.count && !emit_is_full(e); i++) {
    pool scratch = {0};
    write_step(&(emitter){.out = e->out, .memory = &scratch, .file = e->file}, t, i);
    pool_free(&scratch);
  }
  write_run_closing(e, t);
}

void emit_run_and_reset(emitter *e, const type *t) {
  const arena *details = t->arena;
  if (details->can_run && emit_is_granted(e, t->id.c_name, "_run")) write_run(e, t);
  if (!details->can_run && !details->has_state) return;
  if (!emit_is_granted(e, t->id.c_name, "_reset")) return;
  if (t->is_open)
    write_open_reset(e, t);
  else
    write_reset(e, t);
}
