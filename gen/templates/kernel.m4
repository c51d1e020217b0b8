// A kernel: the struct of its arguments, and the function that the user defines.

TEMPLATE(write_kernel(emitter *e, const declaration *d), <<<
typedef struct ${d->id.c_name}_args {
@for size_t i = 0; i < d->kernel->fields.count; i++
@do const kernel_field *f = &d->kernel->fields.items[i]
@do emit_comment(e, INDENT, NULL, f->declared->doc)
  ${field_type(e, f)}${f->declared->c_name};${field_remark(e, d->kernel, f)}
@end
} ${d->id.c_name}_args;

/* Yours to define. It returns 0 for success. */
SHAPE_BEGIN_C
int ${d->id.c_name}(const ${d->id.c_name}_args *args, void *context);
SHAPE_END_C
>>>)
