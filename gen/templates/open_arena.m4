// An open arena: a handle, whose members get their offsets from `_init`.

TEMPLATE(write_includes(emitter *e), <<<
#include <shape/detail/open_arena.h>
>>>)

TEMPLATE(write_struct(emitter *e, const type *t, const char *name, int64_t count), <<<
#define ${t->id.macro}_ALIGN ${t->align}

typedef struct ${name} {
  void *data;
  size_t bytes;
  bool read_only;
  ${e->file->sizes->id.c_name} sizes;
  shape_arena_slot shape_slots[${count}];
} ${name};

/* Private: the members in the order of stacking. */
SHAPE_FUNCTION const shape_arena_rule *shape_rules_of_${name}(void) {
  static const shape_arena_rule rules[] = {
@for size_t place = 0; place < t->members.count; place++
@do const int i = (int)t->arena->stacking[place]
@do const member *m = &t->members.items[i]
    {${i}, ${m->is_over ? (int)m->under : -1}, ${t->arena->lives[i].first}, ${t->arena->lives[i].last}, ${m->count}, ${m->align}}, /* ${m->name} */
@end
  };
  return rules;
}
>>>)

TEMPLATE(write_place(emitter *e, const type *t, const char *name, int64_t count), <<<

/* Private: gives each member its size and its offset. */
SHAPE_FUNCTION shape_status shape_private_place_${name}(${name} *arena${emit_sizes_parameter(e)}) {
  shape_arena_slot *slots = arena->shape_slots;
  shape_status status = ${emit_sizes_check(e)};
@for int i = 0; i < count; i++
@do const member *m = &t->members.items[i]
@if type_is_handle(m->type)
  if (status == SHAPE_OK) status = ${m->type->id.c_name}_bytes(&slots[${i}].each${size_arguments(e, m)});
@elif m->is_scratch
  slots[${i}].each = ${m->bytes};
@else
  slots[${i}].each = ${m->type->id.macro}_BYTES;
@end
@end
  if (status != SHAPE_OK) return status;
@for int i = 0; i < count; i++
@do const member *m = &t->members.items[i]
@if m->kernel_align > m->type->align && !m->is_over
  slots[${i}].each += (0 - slots[${i}].each) % ${m->kernel_align}; /* a kernel owns this padding */
@end
@end
  arena->sizes = *sizes;
  return shape_arena_stack(slots, shape_rules_of_${name}(), ${count}, ${t->id.macro}_ALIGN, &arena->bytes);
}

SHAPE_FUNCTION shape_status ${name}_bytes(size_t *bytes${emit_sizes_parameter(e)}) {
  ${name} placed;
  shape_status status = bytes ? shape_private_place_${name}(&placed, sizes) : SHAPE_BAD_ARGUMENT;
  if (status == SHAPE_OK) *bytes = placed.bytes;
  return status;
}

SHAPE_FUNCTION shape_status ${name}_init_const(${name} *arena, const void *memory, size_t bytes${emit_sizes_parameter(e)}) {
  ${name} placed;
  shape_status status = arena ? shape_private_place_${name}(&placed, sizes) : SHAPE_BAD_ARGUMENT;
  if (status == SHAPE_OK) status = shape_buffer_check(memory, bytes, placed.bytes, ${t->id.macro}_ALIGN);
  if (status != SHAPE_OK) return status;
  placed.data = shape_drop_const(memory);
  placed.read_only = true;
  *arena = placed;
  return SHAPE_OK;
}

SHAPE_FUNCTION shape_status ${name}_init(${name} *arena, void *memory, size_t bytes${emit_sizes_parameter(e)}) {
  shape_status status = ${name}_init_const(arena, memory, bytes, sizes);
  if (status == SHAPE_OK) arena->read_only = false;
  return status;
}
>>>)

TEMPLATE(write_fixed_member(emitter *e, const type *t, const member *m, int i, const twin *c), <<<
SHAPE_INLINE ${c->qualifier}${m->type->id.c_name} *${m->c_name}${c->suffix}(const ${t->id.c_name} *arena) {
@if !c->read_only
  SHAPE_CHECK_WRITABLE("${t->id.c_name}", arena);
@end
  return (${c->qualifier}${m->type->id.c_name} *)shape_arena_element(arena->data, &arena->shape_slots[${i}], 0);
}
>>>)

// `_init` of the arena has seen that the member's own cannot fail.
TEMPLATE(write_open_member(emitter *e, const type *t, const member *m, int i, const twin *c), <<<
@do const char *held = m->type->id.c_name
SHAPE_FUNCTION ${held} ${m->c_name}${c->suffix}(const ${t->id.c_name} *arena${index_parameter(m)}) {
  const shape_arena_slot *slot = &arena->shape_slots[${i}];
@if m->is_array
  SHAPE_CHECK_INDEX("${t->id.c_name}", "${m->name}", i, ${m->count});
  void *memory = shape_arena_element(arena->data, slot, i);
@else
  void *memory = shape_arena_element(arena->data, slot, 0);
@end
  ${held} t;
  SHAPE_MEMSET(&t, 0, sizeof t);
@if c->read_only
  ${held}_init_const(&t, memory, slot->each, &arena->sizes);
@else
  if (arena->read_only)
    ${held}_init_const(&t, memory, slot->each, &arena->sizes);
  else
    ${held}_init(&t, memory, slot->each, &arena->sizes);
@end
  return t;
}
>>>)

TEMPLATE(write_enter_and_leave(emitter *e, const char *name, int64_t count), <<<

/* Call before each step. Under AddressSanitizer it poisons the members that are dead in it. */
SHAPE_INLINE void ${name}_enter(const ${name} *arena, int step) {
#if SHAPE_ASAN
  shape_arena_poison_slots(arena->data, arena->bytes, arena->shape_slots, shape_rules_of_${name}(), ${count}, step);
#endif
  (void)step;
  shape_arena_barrier(arena->data);
}

/* Call after the last step, and before the memory is put to any other use. */
SHAPE_INLINE void ${name}_leave(const ${name} *arena) {
  shape_arena_release(arena->data, arena->bytes);
}
>>>)
