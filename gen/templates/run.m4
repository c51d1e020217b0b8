// An arena's `_run` and `_reset`.

TEMPLATE(write_kernel_call(emitter *e, const type *t, const step_call *call), <<<
    const ${call->callee->id.c_name}_args args = {
${list_fields(e, t, call)}};
    status = ${call->callee->id.c_name}(&args, context);
>>>)

TEMPLATE(write_conversion_call(emitter *e, const type *t, const step_call *call), <<<
@for const step_argument *a = call->arguments.items; a < call->arguments.items + call->arguments.count; a++
@if a->taken_as && type_is_handle(a->taken_as)
    const ${a->taken_as->id.c_name} ${a->name} = ${value_of(e, t, a)};
@end
@end
@if conversion_returns_status(call->callee->conversion)
    status = (int)${call->callee->id.c_name}_part(${list_parameters(e, t, call)}, 0, 1);
@else
    ${call->callee->id.c_name}_part(${list_parameters(e, t, call)}, 0, 1);
@end
>>>)

TEMPLATE(write_step(emitter *e, const type *t, size_t step), <<<
@do const step_call *call = t->arena->calls[step]
  if (status == 0) { /* ${step_summary(e, t, call)} */
    ${t->id.c_name}_enter(arena, ${t->arena->steps.items[step].macro});
@if call->callee->kernel
@do write_kernel_call(e, t, call)
@else
@do write_conversion_call(e, t, call)
@end
  }
>>>)

TEMPLATE(write_open_checks(emitter *e, const type *t), <<<
  const ${e->file->sizes->id.c_name} *sizes = &arena->sizes;
  (void)sizes;
  if (arena->read_only) return SHAPE_READ_ONLY;
@for size_t i = 0; i < t->arena->steps.count; i++
@do const char *differ = weights_differ(e, t, t->arena->calls[i])
@if *differ
  if (${differ}) return SHAPE_MISMATCH;
@end
@end
>>>)

TEMPLATE(write_run_opening(emitter *e, const type *t), <<<

/* Calls each step in turn, and stops at the first that fails. Returns what that returned, or 0. */
SHAPE_FUNCTION int ${t->id.c_name}_run(${emit_receiver(t, TWINS)}${t->id.c_name} *arena${weights_parameter(e, t)}, void *context) {
@if t->is_open
@do write_open_checks(e, t)
@end
@if t->arena->weights && !steps_read_weights(t->arena)
  (void)weights;
@end
@if !steps_call_kernels(t->arena)
  (void)context;
@end
  int status = 0;
>>>)

TEMPLATE(write_run_closing(emitter *e, const type *t), <<<
  ${t->id.c_name}_leave(arena);
  return status;
}
>>>)

TEMPLATE(write_reset(emitter *e, const type *t), <<<

/* Gives the state its initial values. Call it before the first run. */
SHAPE_FUNCTION void ${t->id.c_name}_reset(${t->id.c_name} *arena${weights_parameter(e, t)}) {
@if t->arena->weights
  (void)weights;
@end
@for const member *m = t->members.items; m < t->members.items + t->members.count; m++
@if m->is_state && m->bytes && !m->initial
  SHAPE_MEMSET(shape_arena_at(arena, ${m->offset}), 0, ${m->bytes}); /* ${m->name} */
@end
@end
@for const member *m = t->members.items; m < t->members.items + t->members.count; m++
@if m->initial && m->bytes
  SHAPE_MEMCPY(shape_arena_at(arena, ${m->offset}), ${weight_address(e, t, m->initial)}, ${initial_bytes(m)}); /* ${m->name} */
@end
@end
  shape_arena_barrier(arena);
}
>>>)

TEMPLATE(write_open_reset(emitter *e, const type *t), <<<

/* Gives the state its initial values. Call it before the first run. */
SHAPE_FUNCTION void ${t->id.c_name}_reset(const ${t->id.c_name} *arena${weights_parameter(e, t)}) {
@if t->arena->weights
  (void)weights;
@end
  SHAPE_CHECK_WRITABLE("${t->id.c_name}", arena);
@for size_t i = 0; i < t->members.count; i++
@if t->members.items[i].is_state
  shape_arena_clear(arena->data, &arena->shape_slots[${(int64_t)i}]); /* ${t->members.items[i].name} */
@end
@end
  shape_arena_barrier(arena->data);
}
>>>)
