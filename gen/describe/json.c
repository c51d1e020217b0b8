// `shapec describe --json`. Each tensor and leaf is made and written by itself, on a line of its
// own, so a large model never stands in memory as a tree.
#include "describe/describe.h"

#ifdef SHAPEC_HAVE_JANSSON
#include "sema/leaves.h"
#include "support/language_limits.h"

#include <shape/detail/algebra.h>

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

static json_t *json_for_tensor(const char *name, const type *t) {
  json_t *axes = json_array(), *blocks = json_array();
  bool has_count = true;
  for (int i = 0; i < t->layout.rank; i++) {
    const axis *a = &t->axes[i];
    bool has_stride = formula_is_constant(a->stride) && !shape_layout_is_blocked(&t->layout, i);
    has_count &= formula_is_constant(a->extent);
    append(axes, json_pack("{ss so so}", "name", a->name, "extent",
                           number_if(formula_is_constant(a->extent), a->extent.factor), "stride",
                           number_if(has_stride, a->stride.factor)));
  }
  for (const shape_block *b = t->layout.block; b < t->layout.block + t->layout.block_count; b++)
    append(blocks,
           json_pack("{ss sI}", "axis", t->axes[b->axis].name, "size", (json_int_t)b->size));
  return json_pack("{ss ss so so so so so sI}", "name", name, "dtype", shape_dtype_name(t->dtype),
                   "axes", axes, "blocks", blocks, "count", number_if(has_count, t->count), "span",
                   number_if(!type_is_handle(t), t->span), "bytes",
                   number_if(!type_is_handle(t), t->bytes), "align", (json_int_t)t->align);
}

static bool write_leaf(const leaf *found, void *context) {
  const type *t = found->tensor;
  json_t *shape = json_array();
  for (int i = 0; i < t->layout.rank; i++) append(shape, json_integer(t->layout.extent[i]));
  start_item(context, "   ");
  write_value(context, json_pack("{ss ss ss so sI sI}", "path", found->path, "key", found->key,
                                 "dtype", shape_dtype_name(t->dtype), "shape", shape, "offset",
                                 (json_int_t)found->offset, "bytes", (json_int_t)t->bytes));
  return !emit_is_full(context);
}

static void write_model(emitter *e, const type *t) {
  write_value(e, json_pack("{ss sI sI}", "name", t->id.name, "bytes", (json_int_t)t->bytes, "align",
                           (json_int_t)t->align));
  e->out->length--; // the object goes on
  PUT(", \"leaves\": [");
  leaves_walk(t, write_leaf, e);
  PUT("]}");
}

static void write_section(emitter *e, const program *file, const char *name, type_kind kind) {
  text_format(e->out, ",\n \"%s\": [", name);
  for (size_t i = 0; i < file->declarations.count && !emit_is_full(e); i++) {
    const declaration *d = file->declarations.items[i];
    if (!d->type || (type_has_axes(d->type) ? TYPE_TENSOR : d->type->kind) != kind) continue;
    start_item(e, "  ");
    if (kind == TYPE_TENSOR)
      write_value(e, json_for_tensor(d->id.name, d->type));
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
