// Exchanges tensors with DLPack 0.6 or later, without copying elements. Include your own dlpack.h
// first; otherwise <dlpack/dlpack.h> is used. Everything here is inline so that it follows that
// header: bool needs 0.8, and the functions on DLManagedTensorVersioned need 1.0.
//
// What one side cannot express is SHAPE_UNSUPPORTED: blocks, negative strides in an import, other
// element types, vector lanes, and memory that the CPU cannot reach.
#ifndef SHAPE_DLPACK_H
#define SHAPE_DLPACK_H

#ifndef DLPACK_DLPACK_H_
#include <dlpack/dlpack.h>
#endif

#include <shape/detail/dlpack.h>

// `tensor` is valid for as long as the producer keeps the memory.
SHAPE_FUNCTION shape_status shape_dlpack_import(shape_tensor *tensor, const DLTensor *source) {
  shape_dtype dtype;
  shape_layout layout;
  if (!source) return SHAPE_BAD_ARGUMENT;
  if (!shape_dlpack_is_on_host(source->device) || !shape_dlpack_find_dtype(source->dtype, &dtype))
    return SHAPE_UNSUPPORTED;
  shape_status status = shape_dlpack_read_layout(source, &layout);
  if (status) return status;
  if (source->byte_offset > UINTPTR_MAX - (uintptr_t)source->data) return SHAPE_OVERFLOW;
  char *data = source->data ? (char *)source->data + source->byte_offset : NULL;
  return shape_tensor_wrap(tensor, data, SIZE_MAX, dtype, &layout);
}

// The shape and strides of `out` point into `*tensor`, which must outlive it. A DLTensor cannot say
// that it is read-only, so such a tensor is refused.
SHAPE_FUNCTION shape_status shape_dlpack_describe(DLTensor *out, shape_tensor *tensor) {
  shape_status status = out ? shape_dlpack_check(tensor, false) : SHAPE_BAD_ARGUMENT;
  if (!status) shape_dlpack_fill(out, tensor);
  return status;
}

#if __STDC_HOSTED__
// For a consumer that takes over, such as numpy.from_dlpack. Its call to the deleter frees `*out`
// and calls `release(context)`, unless that is NULL; the elements must live until then.
SHAPE_FUNCTION shape_status shape_dlpack_export(DLManagedTensor **out, const shape_tensor *tensor,
                                                void (*release)(void *context), void *context) {
  shape_status status = out ? shape_dlpack_check(tensor, false) : SHAPE_BAD_ARGUMENT;
  if (status) return status;
  shape_dlpack_loan *loan = shape_dlpack_lend(tensor, release, context);
  if (!loan) return SHAPE_NO_MEMORY;
  shape_dlpack_fill(&loan->plain.dl_tensor, &loan->tensor);
  loan->plain.manager_ctx = loan;
  loan->plain.deleter = shape_dlpack_delete;
  *out = &loan->plain;
  return SHAPE_OK;
}
#endif

#ifdef DLPACK_MAJOR_VERSION
// These two carry `read_only` across. The caller of the import still calls the deleter.
SHAPE_FUNCTION shape_status
shape_dlpack_import_versioned(shape_tensor *tensor, const struct DLManagedTensorVersioned *source) {
  if (!source) return SHAPE_BAD_ARGUMENT;
  if (source->version.major != DLPACK_MAJOR_VERSION) return SHAPE_UNSUPPORTED;
  shape_status status = shape_dlpack_import(tensor, &source->dl_tensor);
  if (!status) tensor->read_only = (source->flags & DLPACK_FLAG_BITMASK_READ_ONLY) != 0;
  return status;
}

#if __STDC_HOSTED__
SHAPE_FUNCTION shape_status shape_dlpack_export_versioned(struct DLManagedTensorVersioned **out,
                                                          const shape_tensor *tensor,
                                                          void (*release)(void *context),
                                                          void *context) {
  shape_status status = out ? shape_dlpack_check(tensor, true) : SHAPE_BAD_ARGUMENT;
  if (status) return status;
  shape_dlpack_loan *loan = shape_dlpack_lend(tensor, release, context);
  if (!loan) return SHAPE_NO_MEMORY;
  shape_dlpack_fill(&loan->versioned.dl_tensor, &loan->tensor);
  loan->versioned.version.major = DLPACK_MAJOR_VERSION;
  loan->versioned.version.minor = DLPACK_MINOR_VERSION;
  loan->versioned.flags = tensor->read_only ? DLPACK_FLAG_BITMASK_READ_ONLY : 0;
  loan->versioned.manager_ctx = loan;
  loan->versioned.deleter = shape_dlpack_delete_versioned;
  *out = &loan->versioned;
  return SHAPE_OK;
}
#endif
#endif

#endif
