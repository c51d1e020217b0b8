// One element of any type, as a double. Apart from tensor.c, so that only programs which ask for
// this link the casts.
#include <shape/detail/convert/cast.h>
#include <shape/tensor.h>

shape_status shape_tensor_get(const shape_tensor *tensor, const int64_t *indices, double *value) {
  const void *element;
  if (!value) return SHAPE_BAD_ARGUMENT;
  shape_status status = shape_tensor_at_const(tensor, indices, &element);
  if (!status) shape_cast_element(value, SHAPE_F64, element, tensor->dtype);
  return status;
}

shape_status shape_tensor_set(const shape_tensor *tensor, const int64_t *indices, double value) {
  void *element;
  shape_status status = shape_tensor_at(tensor, indices, &element);
  if (!status) shape_cast_element(element, tensor->dtype, &value, SHAPE_F64);
  return status;
}
