// Opens an image where it lies in a file.
#include "../file/file.h"
#include "format.h"

#if __STDC_HOSTED__

shape_status shape_image_map(const void **model, const shape_image_type *type, shape_file *file,
                             const char *path) {
  if (!file || !path) return SHAPE_BAD_ARGUMENT;
  shape_file mapped = {0};
  shape_status status = shape_path_map(&mapped, path, type->align);
  if (!status) status = shape_image_open(model, type, mapped.data, mapped.bytes);
  if (status)
    shape_file_close(&mapped);
  else
    *file = mapped;
  return status;
}

#endif
