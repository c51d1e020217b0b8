// What the writers of fixed and open arenas share.
#ifndef SHAPEC_HEADER_ARENA_H
#define SHAPEC_HEADER_ARENA_H

#include "emit/emitter.h"

// "a.stem: alive from convolve to add."
const char *arena_member_summary(emitter *e, const type *t, size_t index);
void emit_step_numbers(emitter *e, const type *t);

void emit_open_arena_includes(emitter *e, const program *file); // if it declares one
void emit_open_arena(emitter *e, const type *t);

#endif
