#include "emit/steps.h"

#include <float.h>
#include <shape/detail/traits.h>
#include <stdlib.h>

const char *emit_field_role(emitter *e, const kernel *k, const kernel_field *f) {
  static const char *const roles[] = {[FIELD_NUMBER] = "number",
                                      [FIELD_INPUT] = "read-only",
                                      [FIELD_OUTPUT] = "written",
                                      [FIELD_SCRATCH] = "scratch space",
                                      [FIELD_STATE] = "state, read and written"};
  text role = {0};
  text_add(&role, roles[f->role]);
  if (f->repeats) text_add(&role, "; repeats if it is shorter");
  for (size_t i = 0; i < f->over.count; i++) {
    text_add(&role, i ? " or " : "; may start where ");
    text_add(&role, k->fields.items[f->over.items[i]].declared->name);
  }
  if (f->over.count) text_add(&role, " does");
  return text_finish(&role, e->memory);
}

static bool gives_back(const char *digits, const step_argument *number) {
  if (number->dtype == SHAPE_F64) return strtod(digits, NULL) == number->real;
  return strtof(digits, NULL) == (float)number->real;
}

const char *emit_number(emitter *e, const step_argument *number) {
  if (!shape_dtype_is_float(number->dtype))
    return pool_format(e->memory, "%lld", (long long)number->integer);
  // With fewer digits than FLT_DIG, %g would write 100 as 1e+02. It drops trailing zeros anyway.
  for (int precision = FLT_DIG;; precision++) {
    const char *digits = pool_format(e->memory, "%.*g", precision, number->real);
    if (precision == DBL_DECIMAL_DIG || gives_back(digits, number)) return digits;
  }
}

const char *emit_argument(emitter *e, const type *owner, const step_argument *argument) {
  switch (argument->kind) {
  case ARGUMENT_NUMBER: return emit_number(e, argument);
  case ARGUMENT_MEMBER: return owner->members.items[argument->member].name;
  case ARGUMENT_WEIGHT: return argument->weight->path;
  case ARGUMENT_NONE: break;
  }
  return "none()";
}
