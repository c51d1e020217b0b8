// Makes a shared library of the runtime's functions that copy_test.py calls. The linker takes from
// libshape only what something refers to.
#include <shape/detail/convert.h>
#include <shape/shape.h>

typedef void any_function(void);

any_function *const bridge_functions[] = {(any_function *)shape_convert_part,
                                          (any_function *)shape_fill,
                                          (any_function *)shape_tensor_get};
