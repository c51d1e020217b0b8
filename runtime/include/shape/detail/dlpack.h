// The private half of <shape/dlpack.h>: element types, layouts, and what an export keeps alive.
#ifndef SHAPE_DETAIL_DLPACK_H
#define SHAPE_DETAIL_DLPACK_H

#include <shape/detail/algebra.h>
#include <shape/detail/traits.h>

// -1 for a packed type, and if this version of DLPack lacks the type.
SHAPE_FUNCTION int shape_dlpack_code(shape_dtype dtype) {
  if (shape_dtype_is_packed(dtype)) return -1;
  if (dtype == SHAPE_BF16) return kDLBfloat;
  shape_dtype_kind kind = shape_kind_of(dtype);
  if (kind == SHAPE_KIND_FLOAT) return kDLFloat;
  if (kind == SHAPE_KIND_SIGNED) return kDLInt;
  if (kind == SHAPE_KIND_UNSIGNED) return kDLUInt;
#if defined(DLPACK_MAJOR_VERSION) || (defined(DLPACK_VERSION) && DLPACK_VERSION >= 80)
  return kDLBool;
#else
  return -1;
#endif
}

SHAPE_FUNCTION bool shape_dlpack_find_dtype(DLDataType type, shape_dtype *dtype) {
  for (int i = 0; i < SHAPE_PLAIN_DTYPE_COUNT; i++) {
    *dtype = (shape_dtype)i;
    if (type.code == shape_dlpack_code(*dtype) && type.bits == 8 * shape_dtype_bytes(*dtype))
      return type.lanes == 1;
  }
  return false;
}

SHAPE_FUNCTION bool shape_dlpack_is_on_host(DLDevice device) {
  return device.device_type == kDLCPU || device.device_type == kDLCUDAHost ||
         device.device_type == kDLROCMHost || device.device_type == kDLCUDAManaged;
}

SHAPE_FUNCTION shape_status shape_dlpack_read_layout(const DLTensor *source, shape_layout *layout) {
  int64_t count, strides[SHAPE_MAX_RANK] = {0};
  if (!source->strides)
    return shape_layout_arrange(layout, source->shape, source->ndim, NULL, NULL);
  shape_status status = shape_count(source->shape, source->ndim, &count);
  if (status) return status;
  for (int axis = 0; axis < source->ndim; axis++) {
    if (source->strides[axis] >= 0)
      strides[axis] = source->strides[axis];
    else if (count > 0 && source->shape[axis] > 1) // otherwise it is never used
      return SHAPE_UNSUPPORTED;
  }
  return shape_layout_strided(layout, source->shape, source->ndim, strides);
}

SHAPE_FUNCTION shape_status shape_dlpack_check(const shape_tensor *tensor, bool may_be_read_only) {
  shape_status status = shape_tensor_check(tensor);
  if (status) return status;
  if (tensor->layout.block_count > 0 || shape_dlpack_code(tensor->dtype) < 0)
    return SHAPE_UNSUPPORTED;
  return tensor->read_only && !may_be_read_only ? SHAPE_READ_ONLY : SHAPE_OK;
}

SHAPE_FUNCTION void shape_dlpack_fill(DLTensor *out, shape_tensor *tensor) {
  out->data = tensor->data;
  out->device.device_type = kDLCPU;
  out->device.device_id = 0;
  out->ndim = tensor->layout.rank;
  out->dtype.code = (uint8_t)shape_dlpack_code(tensor->dtype);
  out->dtype.bits = (uint8_t)(8 * shape_dtype_bytes(tensor->dtype));
  out->dtype.lanes = 1;
  out->shape = tensor->layout.extent;
  out->strides = tensor->layout.stride;
  out->byte_offset = 0;
}

#if __STDC_HOSTED__
#include <stdlib.h>

typedef struct shape_dlpack_loan {
  shape_tensor tensor;
  void (*release)(void *context);
  void *context;
  DLManagedTensor plain;
#ifdef DLPACK_MAJOR_VERSION
  struct DLManagedTensorVersioned versioned; // DLPack 1.0 has no typedef for it
#endif
} shape_dlpack_loan;

SHAPE_FUNCTION shape_dlpack_loan *shape_dlpack_lend(const shape_tensor *tensor,
                                                    void (*release)(void *context), void *context) {
  shape_dlpack_loan *loan = (shape_dlpack_loan *)malloc(sizeof *loan);
  if (!loan) return NULL;
  loan->tensor = *tensor;
  loan->release = release;
  loan->context = context;
  return loan;
}

SHAPE_FUNCTION void shape_dlpack_end(shape_dlpack_loan *loan) {
  if (loan->release) loan->release(loan->context);
  free(loan);
}

SHAPE_FUNCTION void shape_dlpack_delete(DLManagedTensor *managed) {
  shape_dlpack_end((shape_dlpack_loan *)managed->manager_ctx);
}

#ifdef DLPACK_MAJOR_VERSION
SHAPE_FUNCTION void shape_dlpack_delete_versioned(struct DLManagedTensorVersioned *managed) {
  shape_dlpack_end((shape_dlpack_loan *)managed->manager_ctx);
}
#endif
#endif

#endif
