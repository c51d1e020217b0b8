// What generated headers call, beyond the public runtime.
#ifndef SHAPE_DETAIL_GENERATED_H
#define SHAPE_DETAIL_GENERATED_H

#include <shape/detail/check.h>
#include <shape/detail/element.h>
#include <shape/detail/signed.h>
#include <shape/tensor.h>

SHAPE_BEGIN_PRIVATE

#define SHAPE_ASSERT_ADDRESSABLE(type, bytes)                                                      \
  SHAPE_STATIC_ASSERT((bytes) <= PTRDIFF_MAX, #type " is too large for this target")

#define SHAPE_ASSERT_SIZE(type, bytes, align)                                                      \
  SHAPE_STATIC_ASSERT(sizeof(type) == (bytes) && SHAPE_ALIGNOF(type) == (align),                   \
                      #type " has another size or alignment on this target")

#define SHAPE_ASSERT_OFFSET(type, member, bytes)                                                   \
  SHAPE_STATIC_ASSERT(offsetof(type, member) == (bytes),                                           \
                      #type "." #member " has another offset on this target")

// Whether `bytes` at `memory` can hold a type. `align` is a power of two.
SHAPE_INLINE shape_status shape_buffer_check(const void *memory, size_t bytes, uint64_t needed,
                                             uint32_t align) {
  if (bytes < needed) return SHAPE_TOO_SHORT;
  if (!memory && needed > 0) return SHAPE_BAD_ARGUMENT;
  return ((uintptr_t)memory & (align - 1)) ? SHAPE_MISALIGNED : SHAPE_OK;
}

SHAPE_INLINE bool shape_buffer_fits(const void *memory, size_t bytes, uint64_t needed,
                                    uint32_t align) {
  return shape_buffer_check(memory, bytes, needed, align) == SHAPE_OK;
}

// For handles, which record in `read_only` what the pointer's type no longer says.
SHAPE_INLINE void *shape_drop_const(const void *memory) {
  return (void *)(uintptr_t)memory;
}

// `dividend` is not negative and `divisor` is positive.
SHAPE_INLINE ptrdiff_t shape_ceil_div(ptrdiff_t dividend, int64_t divisor) {
  return (ptrdiff_t)((size_t)dividend / (uint64_t)divisor +
                     ((size_t)dividend % (uint64_t)divisor != 0));
}

// For a handle whose element type is `?`: the address of the value at `offset`, which starts a
// block.
SHAPE_INLINE void *shape_skip_values(void *data, ptrdiff_t offset, shape_dtype dtype) {
  return (char *)data + offset / shape_dtype_block(dtype) * shape_dtype_bytes(dtype);
}

SHAPE_INLINE shape_tensor shape_tensor_from(const void *data, shape_dtype dtype, bool read_only,
                                            const shape_layout *layout) {
  shape_tensor tensor = {shape_drop_const(data), dtype, read_only, *layout};
  return tensor;
}

// shape_update_f32 and so on: data -= rate × diff, in the type that elements are got and set as.
// NOLINTBEGIN(bugprone-macro-parentheses): `type` names a type.
#define SHAPE_DEFINE_UPDATE(name, type, value)                                                     \
  SHAPE_FUNCTION void shape_update_##name(                                                         \
      type *SHAPE_RESTRICT data, const type *SHAPE_RESTRICT diff, ptrdiff_t count, value rate) {   \
    for (ptrdiff_t i = 0; i < count; i++)                                                          \
      shape_store_##name(data + i,                                                                 \
                         shape_load_##name(data + i) - rate * shape_load_##name(diff + i));        \
  }
// NOLINTEND(bugprone-macro-parentheses)
SHAPE_DEFINE_UPDATE(f16, uint16_t, float)
SHAPE_DEFINE_UPDATE(bf16, uint16_t, float)
SHAPE_DEFINE_UPDATE(f32, float, float)
SHAPE_DEFINE_UPDATE(f64, double, double)

// SHAPE_OK if `tensor` can stand in for a type with the element type and layout of `model`, which
// is aligned to `align` bytes and is written through unless `model` is read-only.
shape_status shape_tensor_match(const shape_tensor *tensor, const shape_tensor *model,
                                uint32_t align);

// The alignment of a handle whose element type is `?`: `align`, or that of the elements if it is
// greater. 0 if `dtype` is no element type.
uint32_t shape_handle_align(shape_dtype dtype, uint32_t align);

// The bytes of a type with `?`, whose `strides` are given or, if NULL, computed as by
// shape_layout_arrange. Every extent and stride must also fit in a ptrdiff_t.
shape_status shape_handle_bytes(size_t *bytes, shape_dtype dtype, uint32_t align, int rank,
                                const int64_t *extents, const shape_arrangement *arrangement,
                                const int64_t *strides);

SHAPE_END_PRIVATE

#endif
