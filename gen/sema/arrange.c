// Turns `order`, `block`, `pitch` and `strides` into a layout. The runtime does the arithmetic,
// with 1 in the place of each run-time extent; only strides that depend on a `?` are followed here.
#include "sema/arrange.h"

#include "sema/axes.h"
#include "sema/calls.h"
#include "sema/expression.h"

#include <shape/detail/algebra.h>
#include <shape/detail/traits.h>

static bool read_blocks(checker *c, const type *t, const ast_call *call, shape_arrangement *a) {
  static const char usage[] = "block(c: 16)";
  if (call->arguments.count == 0) return call_misused(c, call->where, usage);
  if (call->arguments.count > SHAPE_MAX_BLOCKS)
    return checker_error(c, call->where, "a layout has at most %d blocks", SHAPE_MAX_BLOCKS);
  for (size_t i = 0; i < call->arguments.count; i++) {
    const ast_argument *argument = &call->arguments.items[i];
    shape_block *block = &a->block[a->block_count++];
    block->axis = argument_axis(c, argument, t->axes, t->layout.rank, usage, NULL);
    if (block->axis < 0 || !expression_at_least(c, argument->value, 1, "a block", &block->size))
      return false;
  }
  return true;
}

// A pitch is written in bytes, and kept in values.
static bool set_pitch(checker *c, const type *t, location where, int64_t bytes, int64_t *pitch) {
  int size = shape_dtype_bytes(t->dtype);
  if (bytes % size != 0)
    return checker_error(
        c, where, "a pitch of %lld bytes is no multiple of the %d bytes of %s%s", (long long)bytes,
        size, shape_dtype_is_packed(t->dtype) ? "a block of " : "", shape_dtype_name(t->dtype));
  *pitch = shape_checked_multiply(bytes / size, shape_dtype_block(t->dtype));
  return *pitch >= 0 || tensor_too_large(c, t);
}

static bool read_pitches(checker *c, const type *t, const ast_call *call, shape_arrangement *a) {
  static const char usage[] = "pitch(h: 64)";
  if (call->arguments.count == 0) return call_misused(c, call->where, usage);
  unsigned seen = 0;
  for (size_t i = 0; i < call->arguments.count; i++) {
    const ast_argument *argument = &call->arguments.items[i];
    int found = argument_axis(c, argument, t->axes, t->layout.rank, usage, &seen);
    int64_t bytes;
    if (found < 0 || !expression_at_least(c, argument->value, 1, "a pitch", &bytes) ||
        !set_pitch(c, t, argument->value->where, bytes, &a->pitch[found]))
      return false;
  }
  return true;
}

// The numbers that stand for `t` in the runtime's algebra.
static shape_layout stand_ins(const type *t) {
  shape_layout numbers = {.rank = t->layout.rank};
  for (int i = 0; i < t->layout.rank; i++)
    axis_stand_in(&numbers, i, t->axes[i].extent, t->axes[i].stride);
  return numbers;
}

// From the innermost axis out, a stride is constant until a run-time extent lies inside it.
static void follow_strides(checker *c, type *t) {
  const shape_arrangement *a = t->arrangement;
  formula stride = formula_constant(0);
  for (int place = t->layout.rank - 1; place >= 0; place--) {
    int i = a->order[place];
    if (formula_is_constant(stride)) {
      stride = formula_constant(t->layout.stride[i]);
    } else {
      if (a->pitch[i])
        stride =
            formula_times(c->memory, formula_ceil_div(c->memory, stride, a->pitch[i]), a->pitch[i]);
      t->layout.stride[i] = 0;
    }
    t->axes[i].stride = stride;
    if (formula_is(t->axes[i].extent, 0)) continue;
    formula groups =
        formula_ceil_div(c->memory, t->axes[i].extent, shape_layout_group(&t->layout, i));
    stride = formula_multiply(c->memory, stride, groups);
  }
}

static bool lay_out_computed(checker *c, type *t, const shape_arrangement *a) {
  for (int i = 0; t->has_open_dtype && i < t->layout.rank; i++)
    if (a->pitch[i])
      return checker_error(c, t->id.where,
                           "a pitch counts bytes, so it needs a known element type, not '?'");
  const shape_layout numbers = stand_ins(t);
  if (shape_layout_arrange(&t->layout, numbers.extent, numbers.rank, a, &t->span))
    return tensor_too_large(c, t);
  t->arrangement = a;
  follow_strides(c, t);
  return true;
}

static bool lay_out_strided(checker *c, type *t) {
  const shape_layout numbers = stand_ins(t);
  if (shape_layout_strided(&t->layout, numbers.extent, numbers.rank, numbers.stride))
    return tensor_too_large(c, t);
  t->span = shape_layout_span(&t->layout);
  return true;
}

static bool read_strides(checker *c, type *t, const ast_call *call) {
  unsigned seen = 0;
  for (size_t i = 0; i < call->arguments.count; i++) {
    const ast_argument *argument = &call->arguments.items[i];
    int found = argument_axis(c, argument, t->axes, t->layout.rank, "strides(h: 700, w: 1)", &seen);
    if (found < 0 || !tensor_read_size(c, t, found, true, argument->value)) return false;
  }
  return call_names_every_axis(c, call, t->axes, t->layout.rank, seen);
}

// A pitch is in bytes, so it outlives a change of element type.
static bool inherit_arrangement(checker *c, type *t, const type *base) {
  shape_arrangement *a = POOL_NEW(c->memory, shape_arrangement);
  *a = *base->arrangement;
  for (int i = 0; i < t->layout.rank; i++)
    if (!set_pitch(c, t, t->id.where, shape_offset_bytes(a->pitch[i], base->dtype), &a->pitch[i]))
      return false;
  return lay_out_computed(c, t, a);
}

static bool inherit_strides(checker *c, type *t, const type *base) {
  if (type_is_flipped(base))
    return checker_error(c, t->id.where, "'%s' is a flipped view; give '%s' a layout of its own",
                         base->id.name, t->id.name);
  for (int i = 0; i < t->layout.rank; i++) t->axes[i].stride = base->axes[i].open_stride;
  if (base->layout.block_count && type_is_handle(base))
    return checker_error(c, t->id.where,
                         "'%s' is a blocked view with '?'; give '%s' a layout of its own",
                         base->id.name, t->id.name);
  if (base->layout.block_count) {
    t->layout = base->layout;
    t->span = shape_layout_padded_span(&t->layout);
    return true;
  }
  // Each run-time stride becomes a field of its own: those that the base lists, then the rest.
  unsigned done = 0;
  for (size_t i = 0; i < base->fields.count; i++) {
    const field *f = &base->fields.items[i];
    if (!f->is_stride) continue;
    t->axes[f->axis].stride = tensor_add_field(c, t, f->axis, true, f->size);
    done |= 1U << f->axis;
  }
  for (int i = 0; i < t->layout.rank; i++)
    if (!(done >> i & 1U) && !formula_is_constant(t->axes[i].stride))
      t->axes[i].stride = tensor_add_field(c, t, i, true, &base->axes[i].open_stride);
  return lay_out_strided(c, t);
}

bool arrange_tensor(checker *c, type *t, const type *base, const ast_call *const *attributes) {
  const ast_call *order = attributes[ATTRIBUTE_ORDER], *block = attributes[ATTRIBUTE_BLOCK];
  const ast_call *pitch = attributes[ATTRIBUTE_PITCH], *strides = attributes[ATTRIBUTE_STRIDES];
  const ast_call *computed = order ? order : block;
  if (!computed) computed = pitch;
  if (strides && computed) {
    checker_error(c, strides->name->where, "'strides' excludes 'order', 'block' and 'pitch'");
    diagnostics_note(c->report, computed->where, "'%s' is here", computed->name->text);
    return false;
  }
  if (strides) return read_strides(c, t, strides) && lay_out_strided(c, t);
  if (base && !computed)
    return base->arrangement ? inherit_arrangement(c, t, base) : inherit_strides(c, t, base);

  shape_arrangement *a = POOL_NEW(c->memory, shape_arrangement);
  for (int i = 0; i < t->layout.rank; i++) a->order[i] = i;
  return (!order || call_axis_order(c, order, t->axes, t->layout.rank, a->order)) &&
         (!block || read_blocks(c, t, block, a)) && (!pitch || read_pitches(c, t, pitch, a)) &&
         lay_out_computed(c, t, a);
}
