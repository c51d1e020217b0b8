// What the writers of a conversion share. convert.c writes its two functions, and calls on
// the others for their bodies.
#ifndef SHAPEC_HEADER_CONVERT_H
#define SHAPEC_HEADER_CONVERT_H

#include "emit/convert_words.h"

// convert_checks.c: the lines that refuse bad arguments, and that declare `to` and `from`.
void emit_convert_checks(emitter *e, const declaration *d);

// convert_task.c. Tasks are numbered through all the cases of a plan.
// The function at file scope that does a task.
void emit_task_definition(emitter *e, const declaration *d, const convert_task *task, int number);
// The lines that call it. `depth` counts the blocks that they stand in.
void emit_task_call(emitter *e, const declaration *d, const convert_task *task, int number,
                    int depth);

// convert_packed.c, for CONVERT_IN_ROWS.
// The function at file scope that casts, if one is needed.
void emit_packed_caster(emitter *e, const declaration *d);
// The lines that convert.
void emit_packed_rows(emitter *e, const declaration *d);

// convert.c
// The spaces before a line that stands in `depth` blocks.
const char *convert_indent(emitter *e, int depth);
// An initialiser of the destination's shape_layout.
const char *convert_dst_layout(emitter *e, const conversion *k);
// The shape_values of the function's scale and bias if `scales`, and of its fill if `fills`.
const char *convert_values(emitter *e, const conversion *k, bool scales, bool fills);
// The element type whose C type `_set` takes, and so the fill has.
shape_dtype convert_fill_dtype(const conversion *k);
// For each axis, the index at which the source lands.
const char *convert_start_list(emitter *e, const conversion *k);

#endif
