// An arena: its bytes, its steps, and a way to each member.

TEMPLATE(write_includes(emitter *e), <<<

#include <shape/detail/arena.h>
>>>)

TEMPLATE(write_struct(emitter *e, const type *t), <<<
@do emit_size_macros(e, t)

@if type_is_empty(t)
typedef struct ${t->id.c_name} ${t->id.c_name};
@else
@do emit_addressable(e, t)
typedef struct SHAPE_MAY_ALIAS ${t->id.c_name} {
  SHAPE_ALIGNAS(${t->align}) unsigned char data[${t->bytes}];
} ${t->id.c_name};
@do emit_size_assertion(e, t)
@end
@do emit_wrap(e, t)
>>>)

TEMPLATE(write_steps(emitter *e, const arena *plan), <<<
@if plan->steps.count

@end
@for size_t i = 0; i < plan->steps.count; i++
@do emit_comment(e, NO_INDENT, NULL, plan->steps.items[i].doc)
#define ${plan->steps.items[i].macro} ${(int64_t)i}
@end
>>>)

TEMPLATE(write_offsets(emitter *e, const type *t), <<<
@if t->members.count

@end
@for const member *m = t->members.items; m < t->members.items + t->members.count; m++
@if !m->is_scratch && program_grants(e->file, m->offset_macro)
#define ${m->offset_macro} ${m->offset}
@end
@end
>>>)

TEMPLATE(write_member(emitter *e, const type *t, const member *m, const char *summary), <<<

@do emit_comment(e, NO_INDENT, summary, m->doc)
SHAPE_INLINE ${m->type->id.c_name} *${m->c_name}(${t->id.c_name} *arena) {
  return (${m->type->id.c_name} *)shape_arena_at(arena, ${m->offset});
}
@if emit_is_granted(e, m->c_name, TWINS[1].suffix)

SHAPE_INLINE const ${m->type->id.c_name} *${m->c_name}_const(const ${t->id.c_name} *arena) {
  return (const ${m->type->id.c_name} *)shape_arena_at(shape_drop_const(arena), ${m->offset});
}
@end
>>>)

TEMPLATE(write_enter_and_leave(emitter *e, const type *t), <<<

/* Call before each step. Under AddressSanitizer it poisons the members that are dead in it. */
SHAPE_INLINE void ${t->id.c_name}_enter(${t->id.c_name} *arena, int step) {
@if !type_is_empty(t)
#if SHAPE_ASAN
  static const shape_arena_life lives[] = {
@for size_t i = 0; t->arena->is_sealed && i < t->members.count; i += LIVES_IN_A_LINE
   ${list_lives(e, t, i)}
@end
@for size_t i = 0; !t->arena->is_sealed && i < t->members.count; i++
@do const member *m = &t->members.items[i]
    {${m->offset}, ${touchable_bytes(m)}, ${t->arena->lives[i].first}, ${t->arena->lives[i].last}}, /* ${m->name} */
@end
  };
  shape_arena_poison(arena, ${t->id.macro}_BYTES, lives, ${(int64_t)t->members.count}, step);
#endif
@end
  (void)step;
  shape_arena_barrier(arena);
}

/* Call after the last step, and before the memory is put to any other use. */
SHAPE_INLINE void ${t->id.c_name}_leave(${t->id.c_name} *arena) {
  shape_arena_release(arena, ${t->id.macro}_BYTES);
}
>>>)
