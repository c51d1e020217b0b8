// Writes elements that have no source: shape_fill, and the padding of a copy. It needs no choice of
// kernel, so a program that only fills links little of shape_copy.
#include "copy.h"

#include <shape/detail/algebra.h>
#include <shape/detail/convert.h>
#include <shape/detail/packed/element.h>

SHAPE_KERNEL void fill_runs(char *dst, shape_dtype to, const shape_patch *patch) {
#if SHAPE_VECTOR_BYTES
  shape_v16_fill_runs(dst, to, NULL, to, patch);
#else
  shape_plain_fill_runs(dst, to, NULL, to, patch);
#endif
}

// Only the size of an element matters, and with a constant one the kernel folds.
static void fill_patch(char *dst, int bytes, const shape_patch *patch) {
  switch (bytes) {
  case 1: fill_runs(dst, SHAPE_U8, patch); break;
  case 2: fill_runs(dst, SHAPE_U16, patch); break;
  case 4: fill_runs(dst, SHAPE_U32, patch); break;
  default: fill_runs(dst, SHAPE_U64, patch); break;
  }
}

// Fills a patch at each turn of the loops from `first` up to `end`.
static void fill_loops(char *dst, int bytes, const shape_patch *patch, const shape_plan_loop *first,
                       const shape_plan_loop *end) {
  if (first == end) {
    fill_patch(dst, bytes, patch);
    return;
  }
  const shape_plan_loop *outermost = end - 1;
  for (int64_t i = 0; i < outermost->extent; i++)
    fill_loops(dst + (ptrdiff_t)(i * outermost->dst) * bytes, bytes, patch, first, outermost);
}

void shape_nest_fill(const shape_nest *nest, char *dst, shape_dtype to, uint64_t value) {
  const shape_plan_loop *loop = nest->loop, *end = nest->loop + nest->count;
  shape_patch patch = shape_patch_of(1);
  patch.values.fill = nest->fill == SHAPE_FILL_VALUE ? value : 0;
  if (loop < end && loop->dst == 1) {
    patch.run = (ptrdiff_t)loop->extent;
    loop++;
  }
  if (loop < end) {
    patch.inner = shape_loop_of((ptrdiff_t)loop->extent, (ptrdiff_t)loop->dst, 0);
    loop++;
  }
  int bytes = shape_bytes_of(to);
  fill_loops(dst + (ptrdiff_t)nest->dst_start * bytes, bytes, &patch, loop, end);
}

uint64_t shape_fill_bits(shape_dtype to, const void *element, shape_dtype from) {
  uint64_t cast = 0;
  shape_dtype plain = shape_unpacked_dtype(to);
  shape_cast_element(&cast, plain, element, from);
  return shape_load_bits(&cast, shape_bytes_of(plain));
}

shape_status shape_destination_check(const shape_tensor *dst) {
  if (dst->read_only) return SHAPE_READ_ONLY;
  return shape_layout_overlaps(&dst->layout) ? SHAPE_OVERLAP : SHAPE_OK;
}

// Writes four bits at each turn of the innermost `count` loops of a nest, from `offset` on.
static void fill_nibbles(uint8_t *dst, ptrdiff_t offset, const shape_nest *nest, int count,
                         uint8_t nibble) {
  if (count == 0) {
    shape_store_nibble(dst, offset, nibble);
    return;
  }
  const shape_plan_loop *loop = &nest->loop[count - 1];
  for (int64_t i = 0; i < loop->extent; i++)
    fill_nibbles(dst, offset + (ptrdiff_t)(i * loop->dst), nest, count - 1, nibble);
}

typedef struct {
  const shape_tensor *dst;
  uint64_t value;
} filling;

static bool fill_nest(void *context, shape_nest *nest, const int64_t *corner) {
  const filling *f = context;
  (void)corner;
  shape_nest_simplify(nest);
  shape_dtype dtype = f->dst->dtype;
  if (shape_dtype_is_packed(dtype))
    fill_nibbles(f->dst->data, (ptrdiff_t)nest->dst_start, nest, nest->count,
                 shape_nibble_of((uint8_t)f->value, shape_dtype_is_signed(dtype)));
  else
    shape_nest_fill(nest, f->dst->data, dtype, f->value);
  return true;
}

shape_status shape_fill(const shape_tensor *dst, double value) {
  shape_status status = shape_tensor_check(dst);
  if (!status) status = shape_destination_check(dst);
  if (status) return status;
  if (shape_dtype_is_quantised(dst->dtype)) return SHAPE_UNSUPPORTED;
  const shape_mapping no_source = {.dst = &dst->layout, .scale_axis = -1};
  filling f = {dst, shape_fill_bits(dst->dtype, &value, SHAPE_F64)};
  shape_plan_nests(&no_source, fill_nest, &f);
  return SHAPE_OK;
}
