// The words for a conversion's plan, which its code and its description share.
#ifndef SHAPEC_EMIT_CONVERT_WORDS_H
#define SHAPEC_EMIT_CONVERT_WORDS_H

#include "emit/emitter.h"
#include "plan/convert.h"

// The kernel that SHAPE_DEFINE_TASK takes: "copy_runs".
const char *convert_kernel_name(shape_kernel_kind kind);

// What a task's kernel does, as a phrase: "transpose in tiles of 16 x 16".
const char *convert_summary(emitter *e, const convert_task *task);

// The names of the axes that a loop walks: "h, w".
const char *convert_axis_names(emitter *e, const conversion *k, const convert_loop *loop);

#endif
