// Makes a shared library of the runtime's functions that copy_test.py calls. The linker takes from
// libshape only what something refers to.
#include <shape/detail/convert.h>
#include <shape/shape.h>

typedef void any_function(void);

any_function *const bridge_functions[] = {(any_function *)shape_fill,
                                          (any_function *)shape_tensor_get};

// The function itself is private, so no shared library exports it.
shape_status bridge_convert_part(shape_tensor dst, shape_tensor src, const int *axes,
                                 const shape_convert_options *options, int part, int parts) {
  return shape_convert_part(dst, src, axes, options, part, parts);
}
