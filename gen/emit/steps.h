// Words for kernels and steps that the header and the descriptions share.
#ifndef SHAPEC_EMIT_STEPS_H
#define SHAPEC_EMIT_STEPS_H

#include "emit/emitter.h"
#include "sema/kernel.h"

// "read-only", or "written; may start where input does".
const char *emit_field_role(emitter *e, const kernel *k, const kernel_field *f);

// The shortest decimal that gives the number back: "-3", "0.25", "1e-05".
const char *emit_number(emitter *e, const step_argument *number);

// The member or the weight, the number, or "none()".
const char *emit_argument(emitter *e, const type *owner, const step_argument *argument);

#endif
