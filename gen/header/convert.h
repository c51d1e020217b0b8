// What the writers of a conversion's code and of its description share.
#ifndef SHAPEC_HEADER_CONVERT_H
#define SHAPEC_HEADER_CONVERT_H

#include "emit/emitter.h"
#include "plan/convert.h"

// Whether it is planned at run time, because a side has a `?`.
bool convert_is_late(const conversion *k);

// Of a conversion that is not late.
convert_plan convert_plan_of(emitter *e, const conversion *k);

// The names of the axes that a loop walks: "h, w".
const char *convert_axis_names(emitter *e, const conversion *k, const shape_plan_loop *loop);

// What a task's kernel does, as a phrase: "transpose in tiles of 16 x 16".
const char *convert_summary(emitter *e, const shape_task *task);

#endif
