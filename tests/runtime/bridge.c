// The runtime as a shared library for numpy_test.py, with names for DLPack's inline functions.
#include <shape/dlpack.h>

const size_t bridge_tensor_bytes = sizeof(shape_tensor);

shape_status bridge_import(shape_tensor *tensor, const DLManagedTensor *managed) {
  return shape_dlpack_import(tensor, &managed->dl_tensor);
}

static void count_release(void *releases) {
  ++*(int *)releases;
}

shape_status bridge_export(DLManagedTensor **managed, const shape_tensor *tensor, int *releases) {
  return shape_dlpack_export(managed, tensor, count_release, releases);
}
