// One element of any type, as a double. Apart from tensor.c, so that only programs which ask for
// this link the casts.
#include <shape/detail/convert/cast.h>
#include <shape/detail/packed/element.h>
#include <shape/tensor.h>

// Where a packed element lies in the block that shape_tensor_at finds for it.
static unsigned index_in_block(const shape_tensor *tensor, const int64_t *indices) {
  ptrdiff_t offset = (ptrdiff_t)shape_layout_offset(&tensor->layout, indices);
  return shape_index_in_block(offset, (unsigned)shape_dtype_block(tensor->dtype));
}

// A float holds any packed value exactly.
static float load_packed(const void *block, shape_dtype dtype, unsigned index) {
#define CASE_LOAD(dtype, name, ...)                                                                \
  case dtype: return (float)shape_load_##name(block, (ptrdiff_t)index);
  switch (dtype) {
    SHAPE_PACKED_DTYPES(CASE_LOAD)
  default: return 0;
  }
}

// A 4-bit integer is cast through one of 8 bits.
static void store_nibble(uint8_t *pair, shape_dtype dtype, unsigned index, double value) {
  uint64_t byte = 0;
  shape_cast_element(&byte, shape_unpacked_dtype(dtype), &value, SHAPE_F64);
  uint8_t nibble = shape_nibble_of(*(const uint8_t *)&byte, shape_dtype_is_signed(dtype));
  shape_store_nibble(pair, (ptrdiff_t)index, nibble);
}

shape_status shape_tensor_get(const shape_tensor *tensor, const int64_t *indices, double *value) {
  const void *element;
  if (!value) return SHAPE_BAD_ARGUMENT;
  shape_status status = shape_tensor_at_const(tensor, indices, &element);
  if (status) return status;
  if (shape_dtype_is_packed(tensor->dtype))
    *value = (double)load_packed(element, tensor->dtype, index_in_block(tensor, indices));
  else
    shape_cast_element(value, SHAPE_F64, element, tensor->dtype);
  return SHAPE_OK;
}

shape_status shape_tensor_set(const shape_tensor *tensor, const int64_t *indices, double value) {
  void *element;
  shape_status status = shape_tensor_at(tensor, indices, &element);
  if (status) return status;
  if (shape_dtype_is_quantised(tensor->dtype)) return SHAPE_UNSUPPORTED;
  if (shape_dtype_is_packed(tensor->dtype))
    store_nibble(element, tensor->dtype, index_in_block(tensor, indices), value);
  else
    shape_cast_element(element, tensor->dtype, &value, SHAPE_F64);
  return SHAPE_OK;
}
