// `_packed`, `_from_image`, `_map` and `_save`. The last needs a list of the bytes that are not
// padding, in which neighbouring tensors that have none are one part.
#include "header/packed.h"

#include <inttypes.h>
#include <shape/detail/algebra.h>

#define NO_HANDLE ""
#define OPEN_CALL "shape_image_open(&found, &type, image, bytes)"
#define MAP_CALL "shape_image_map(&found, &type, file, path)"

static const char *hexadecimal(emitter *e, uint64_t number) {
  return pool_format(e->memory, "%016" PRIx64, number);
}

// The fingerprint leaves out the model's own alignment.
const char *emit_packed_symbol(emitter *e, const type *model) {
  return pool_format(e->memory, "shape_%s_packed_%s", model->id.c_name,
                     hexadecimal(e, model->fingerprint ^ (uint64_t)model->align));
}

static void write_parts(emitter *e, const type *model);

#include "image.inc"

// The bytes of a tensor's elements if no padding lies between them, or else 0.
static int64_t solid_elements(const type *t) {
  bool is_solid = type_has_axes(t) && shape_layout_span(&t->layout) == t->count &&
                  !shape_layout_overlaps(&t->layout);
  bool fills_blocks = t->count % shape_dtype_block(t->dtype) == 0;
  return is_solid && fills_blocks ? shape_span_bytes(t->count, t->dtype, 1) : 0;
}

// The same, but a bare model of tensors counts too if it has no padding at all.
static int64_t solid_bytes(const emitter *e, const type *t) {
  if (t->kind != TYPE_MODEL || !emit_is_bare(e, &t->id)) return solid_elements(t);
  int64_t bytes = 0;
  for (size_t i = 0; i < t->stored.count; i++)
    bytes += t->stored.items[i]->count * solid_elements(t->stored.items[i]->type);
  return bytes == t->bytes ? bytes : 0;
}

// `count` of a type, each `step` bytes after the last. A blob is two of its member.
static void write_repeated(emitter *e, const type *t, int64_t count, int64_t step, const char *at,
                           int depth) {
  if (count > 1) {
    write_loop(e, depth, count, pool_format(e->memory, "%*s", 2 * depth + 2, ""));
    at = pool_format(e->memory, "%s + i%d * %" PRId64, at, depth++, step);
  }
  if (t->kind == TYPE_BLOB)
    write_repeated(e, t->members.items[1].type, 2, t->members.items[1].offset, at, depth);
  else
    write_part(e, t, solid_bytes(e, t), at, pool_format(e->memory, "%*s", 2 * depth + 2, ""));
}

static void write_parts(emitter *e, const type *model) {
  const member *const *stored = model->stored.items;
  for (size_t i = 0; i < model->stored.count;) {
    const member *first = stored[i];
    int64_t end = first->offset;
    while (i < model->stored.count && stored[i]->offset == end &&
           solid_bytes(e, stored[i]->type) == stored[i]->type->bytes)
      end += stored[i++]->bytes;
    const char *at = first->offset ? pool_format(e->memory, "at + %" PRId64, first->offset) : "at";
    if (end > first->offset)
      write_part(e, first->type, end - first->offset, at, INDENT);
    else
      write_repeated(e, stored[i++]->type, first->count, first->type->bytes, at, 0);
  }
}

void emit_model_parts(emitter *e, const type *model) {
  if (!solid_bytes(e, model)) write_parts_function(e, model, model->id.c_name);
}

void emit_image_functions(emitter *e, const type *model) {
  write_functions(e, model, model->id.c_name);
}
