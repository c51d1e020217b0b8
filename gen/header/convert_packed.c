// A conversion to or from a packed type. It has no tasks: the loops are those of
// <shape/detail/packed/rows.h>, and it passes them just the stages that its two types need.
#include "header/convert.h"

#include "sema/packed.h"

#include <shape/detail/algebra.h>
#include <shape/detail/traits.h>

typedef struct {
  const char *to, *from; // the unpacked types, between which the cast is
  bool decodes, casts, encodes;
  bool is_dense;    // rows lie together on each plain side
  int walks_scales; // 1 if each value of a row has a scale of its own
} row_words;

// The row axis, among those of the destination; -1 if there is only one value.
static int row_axis(const conversion *k) {
  const type *packed = shape_dtype_is_packed(k->to->dtype) ? k->to : k->from;
  int row = packed_row_axis(packed->axes, packed->layout.rank);
  return row < 0 ? -1 : axes_find(k->to->axes, k->to->layout.rank, packed->axes[row].name);
}

static bool lies_together(const type *t, int axis_index) {
  return formula_is(t->axes[axis_index].stride, 1) && t->layout.block_count == 0;
}

// Whether a decoder or an encoder alone gives the other side's type.
static bool needs_one_stage(const conversion *k) {
  shape_dtype to = k->to->dtype, from = k->from->dtype;
  return !k->is_scaled && (to == shape_unpacked_dtype(from) || from == shape_unpacked_dtype(to));
}

static row_words choose_words(emitter *e, const conversion *k) {
  shape_dtype to = k->to->dtype, from = k->from->dtype;
  bool is_to_packed = shape_dtype_is_packed(to), is_from_packed = shape_dtype_is_packed(from);
  bool copies_blocks = to == from && shape_dtype_is_quantised(to) && !k->is_scaled;
  int row = row_axis(k);
  bool is_dense = row >= 0 && (is_to_packed || lies_together(k->to, row)) &&
                  (is_from_packed || lies_together(k->from, k->from_axis[row]));
  return (row_words){.to = emit_dtype(e, shape_unpacked_dtype(to)),
                     .from = emit_dtype(e, shape_unpacked_dtype(from)),
                     .decodes = is_from_packed && !copies_blocks,
                     .casts = !copies_blocks && !(is_dense && needs_one_stage(k)),
                     .encodes = is_to_packed && !copies_blocks,
                     .is_dense = is_dense,
                     .walks_scales = is_dense && k->scale_axis == row};
}

// The source with its axes in the destination's order.
static type permuted_source(const conversion *k) {
  type source = *k->from;
  shape_layout_permute(&source.layout, k->from_axis);
  for (int i = 0; i < source.layout.rank; i++) source.axes[i] = k->from->axes[k->from_axis[i]];
  return source;
}

// Whether all values lie together, and in the same order, on both sides.
static bool is_one_run(const conversion *k) {
  if (!needs_one_stage(k) || k->padded_axes) return false;
  const type source = permuted_source(k);
  if (type_is_handle(k->to) && shape_dtype_is_quantised(k->to->dtype)) return false;
  if (type_is_handle(k->to) || type_is_handle(k->from))
    return source.layout.rank == 1 && lies_together(k->to, 0) && lies_together(&source, 0);
  return shape_layout_equal(&k->to->layout, &source.layout) && source.layout.block_count == 0 &&
         !type_is_flipped(k->to) && shape_layout_span(&source.layout) == source.count;
}

static const char *run_length(emitter *e, const conversion *k) {
  if (type_is_handle(k->to)) return formula_whole_text(e->memory, k->to->axes[0].extent, "dst->");
  return pool_format(e->memory, "%lld", (long long)k->to->count);
}

static const char *src_layout(emitter *e, const conversion *k) {
  const type source = permuted_source(k);
  return emit_layout(e, &source, "src->");
}

// A layout is large, so one of numbers stays off the stack.
static const char *storage(const type *t) {
  return type_is_handle(t) ? "const" : "static const";
}

static const char *truth(bool value) {
  return value ? "true" : "false";
}

#include "convert_packed.inc"

void emit_packed_caster(emitter *e, const declaration *d) {
  const row_words w = choose_words(e, d->conversion);
  if (w.casts && !is_one_run(d->conversion)) write_caster(e, d, &w);
}

void emit_packed_rows(emitter *e, const declaration *d) {
  const row_words w = choose_words(e, d->conversion);
  if (is_one_run(d->conversion))
    write_one_run(e, d->conversion);
  else
    write_job(e, d, &w);
}
