// `shapec describe --json`. Each tensor and leaf is made and written by itself, on a line of its
// own, so a large model never stands in memory as a tree.
#include "describe/describe.h"

#ifdef SHAPEC_HAVE_JANSSON
#include "sema/kernel.h"
#include "sema/leaves.h"
#include "support/language_limits.h"

#include <jansson.h>
#include <shape/detail/algebra.h>
#include <shape/detail/traits.h>

static int add_chunk(const char *bytes, size_t length, void *out) {
  text_add_bytes(out, bytes, length);
  return 0;
}

// Takes `value` over.
static void write_value(emitter *e, json_t *value) {
  if (!value || json_dump_callback(value, add_chunk, e->out, JSON_ENCODE_ANY) != 0) out_of_memory();
  json_decref(value);
}

static void append(json_t *array, json_t *item) {
  if (json_array_append_new(array, item) != 0) out_of_memory();
}

// Starts an item of the array that is being written.
static void start_item(emitter *e, const char *indent) {
  text_format(e->out, "%s\n%s", e->out->bytes[e->out->length - 1] == '[' ? "" : ",", indent);
}

static json_t *number_if(bool is_known, int64_t number) {
  return is_known ? json_integer(number) : json_null();
}

static json_t *string_or_null(const char *string) {
  return string ? json_string(string) : json_null();
}

// Takes `value` over.
static void set(json_t *object, const char *key, json_t *value) {
  if (json_object_set_new(object, key, value) != 0) out_of_memory();
}

static json_t *json_for_axes(const type *t) {
  json_t *axes = json_array();
  for (int i = 0; i < t->layout.rank; i++) {
    const axis *a = &t->axes[i];
    bool has_stride = formula_is_constant(a->stride) && !shape_layout_is_blocked(&t->layout, i);
    append(axes, json_pack("{ss so so}", "name", a->name, "extent",
                           number_if(formula_is_constant(a->extent), a->extent.constant), "stride",
                           number_if(has_stride, a->stride.constant)));
  }
  return axes;
}

static json_t *json_for_blocks(const type *t) {
  json_t *blocks = json_array();
  for (const shape_block *b = t->layout.block; b < t->layout.block + t->layout.block_count; b++)
    append(blocks,
           json_pack("{ss sI}", "axis", t->axes[b->axis].name, "size", (json_int_t)b->size));
  return blocks;
}

// Sets `dtype`, `axes` and `blocks`. They are null for a type that is no tensor.
static void set_layout(json_t *object, const type *t) {
  bool is_tensor = type_has_axes(t), has_dtype = is_tensor && !t->has_open_dtype;
  set(object, "dtype", string_or_null(has_dtype ? shape_dtype_name(t->dtype) : NULL));
  set(object, "axes", is_tensor ? json_for_axes(t) : json_null());
  set(object, "blocks", is_tensor ? json_for_blocks(t) : json_null());
}

// In bytes, as every offset here is, and with each run-time index at 0.
static json_t *json_for_start(const view *v) {
  if (!formula_is_constant(v->offset) || v->source->has_open_dtype) return json_null();
  return json_integer(shape_offset_bytes(v->offset.constant, v->source->dtype));
}

static json_t *json_for_tensor(const declaration *d) {
  const type *t = d->type;
  bool has_count = true;
  for (int i = 0; i < t->layout.rank; i++) has_count &= formula_is_constant(t->axes[i].extent);
  json_t *tensor = json_pack("{ss}", "name", d->id.name);
  set_layout(tensor, t);
  set(tensor, "count", number_if(has_count, t->count));
  set(tensor, "span", number_if(!type_is_handle(t), t->span));
  set(tensor, "bytes", number_if(!type_is_handle(t), t->bytes));
  set(tensor, "align", json_integer(t->align));
  if (d->view) {
    set(tensor, "source", json_string(d->view->source->id.name));
    set(tensor, "offset", json_for_start(d->view));
  }
  return tensor;
}

// Where the leaves of a model are being written.
typedef struct {
  emitter *e;
  bool has_offsets; // false for an open model
} leaf_list;

static bool write_leaf(const leaf *found, void *context) {
  const leaf_list *list = context;
  const type *t = found->tensor;
  json_t *shape = json_array();
  for (const axis *a = t->axes; a < t->axes + t->layout.rank; a++)
    append(shape, number_if(formula_is_constant(a->extent), a->extent.constant));
  json_t *item = json_pack("{ss ss sn so so so}", "path", found->path, "key", found->key, "dtype",
                           "shape", shape, "offset", number_if(list->has_offsets, found->offset),
                           "bytes", number_if(!type_is_handle(t), t->bytes));
  set_layout(item, t);
  start_item(list->e, "   ");
  write_value(list->e, item);
  return !emit_is_full(list->e);
}

static json_t *json_for_member(const type *t, size_t index) {
  const member *m = &t->members.items[index];
  const arena_life *life = &t->arena->lives[index];
  json_t *item = json_pack(
      "{ss so so si si}", "name", m->name, "offset", number_if(!t->is_open, m->offset), "bytes",
      number_if(!type_is_handle(m->type), m->bytes), "first", life->first, "last", life->last);
  set_layout(item, m->type);
  set(item, "state", json_boolean(m->is_state));
  set(item, "over", string_or_null(m->is_over ? t->members.items[m->under].name : NULL));
  set(item, "replaces", string_or_null(life->replaces ? life->replaces->name : NULL));
  return item;
}

static json_t *json_for_arena(const type *t) {
  json_t *steps = json_array(), *calls = json_array(), *members = json_array();
  for (size_t i = 0; i < t->arena->steps.count; i++) {
    const step_call *call = t->arena->calls[i];
    append(steps, json_string(t->arena->steps.items[i].name));
    append(calls, string_or_null(call ? call->callee->id.name : NULL));
  }
  for (size_t i = 0; i < t->members.count; i++) append(members, json_for_member(t, i));
  return json_pack("{ss so sI so so so so}", "name", t->id.name, "bytes",
                   number_if(!t->is_open, t->bytes), "align", (json_int_t)t->align, "lower_bound",
                   number_if(!t->is_open, t->arena->lower_bound), "steps", steps, "calls", calls,
                   "members", members);
}

static json_t *json_for_field(const kernel *k, const kernel_field *f) {
  static const char *const roles[] = {[FIELD_NUMBER] = "number",
                                      [FIELD_INPUT] = "input",
                                      [FIELD_OUTPUT] = "output",
                                      [FIELD_SCRATCH] = "scratch",
                                      [FIELD_STATE] = "state"};
  json_t *item = json_pack("{ss ss}", "name", f->declared->name, "role", roles[f->role]);
  if (f->role == FIELD_NUMBER) {
    set(item, "dtype", json_string(shape_dtype_name(f->dtype)));
    return item;
  }
  json_t *over = json_array();
  for (size_t i = 0; i < f->over.count; i++)
    append(over, json_string(k->fields.items[f->over.items[i]].declared->name));
  set_layout(item, f->declared->type);
  set(item, "repeat", json_boolean(f->repeats));
  set(item, "over", over);
  return item;
}

static void write_kernels(emitter *e, const program *file) {
  PUT(",\n \"kernels\": [");
  for (size_t i = 0; i < file->declarations.count && !emit_is_full(e); i++) {
    const declaration *d = file->declarations.items[i];
    if (!d->kernel) continue;
    json_t *fields = json_array();
    for (size_t j = 0; j < d->kernel->fields.count; j++)
      append(fields, json_for_field(d->kernel, &d->kernel->fields.items[j]));
    start_item(e, "  ");
    write_value(e, json_pack("{ss ss so}", "name", d->id.name, "operator", d->kernel->operator_name,
                             "fields", fields));
  }
  PUT("]");
}

static void write_model(emitter *e, const type *t) {
  write_value(e, json_pack("{ss so sI}", "name", t->id.name, "bytes",
                           number_if(!type_is_handle(t), t->bytes), "align", (json_int_t)t->align));
  e->out->length--; // the object goes on
  PUT(", \"leaves\": [");
  leaves_walk(t, write_leaf, &(leaf_list){e, !type_is_handle(t)});
  PUT("]}");
}

static void write_section(emitter *e, const program *file, const char *name, type_kind kind) {
  text_format(e->out, ",\n \"%s\": [", name);
  for (size_t i = 0; i < file->declarations.count && !emit_is_full(e); i++) {
    const declaration *d = file->declarations.items[i];
    if (!d->type || (type_has_axes(d->type) ? TYPE_TENSOR : d->type->kind) != kind) continue;
    start_item(e, "  ");
    if (kind == TYPE_TENSOR)
      write_value(e, json_for_tensor(d));
    else if (kind == TYPE_ARENA)
      write_value(e, json_for_arena(d->type));
    else
      write_model(e, d->type);
  }
  PUT("]");
}

// Without their plans, which change from release to release.
static void write_conversions(emitter *e, const program *file) {
  PUT(",\n \"conversions\": [");
  for (size_t i = 0; i < file->declarations.count; i++) {
    const declaration *d = file->declarations.items[i];
    if (d->kind != DECLARATION_CONVERT) continue;
    start_item(e, "  ");
    write_value(e, json_pack("{ss ss ss}", "name", d->id.name, "from", d->conversion->from->id.name,
                             "to", d->conversion->to->id.name));
  }
  PUT("]");
}

bool emit_json(text *out, const program *file, const char **problem) {
  SHAPE_STATIC_ASSERT(LIMIT_LEAVES == 1000000, "the message states the limit");
  int64_t leaves = 0;
  for (size_t i = 0; i < file->declarations.count; i++) {
    const type *t = file->declarations.items[i]->type;
    if (t && (t->kind == TYPE_MODEL || t->kind == TYPE_BLOB)) leaves += t->leaf_count;
  }
  if (leaves > LIMIT_LEAVES) {
    *problem = "the models hold more than the 1000000 tensors that can be listed";
    return false;
  }
  emitter *e = &(emitter){.out = out};
  PUT("{\"format\": 1, \"prefix\": ");
  write_value(e, json_string(file->prefix));
  write_section(e, file, "tensors", TYPE_TENSOR);
  write_section(e, file, "models", TYPE_MODEL);
  write_section(e, file, "blobs", TYPE_BLOB);
  write_section(e, file, "arenas", TYPE_ARENA);
  write_conversions(e, file);
  write_kernels(e, file);
  PUT("}\n");
  return emit_finish(e, problem);
}

#else

bool emit_json(text *out, const program *file, const char **problem) {
  (void)out, (void)file;
  *problem = "--json needs jansson, and this shapec was built without it";
  return false;
}

#endif
