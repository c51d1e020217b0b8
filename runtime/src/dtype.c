// The names of the element types, and the checks that each row of their table is whole.
//
// C cannot count enumerators, so one without a row shows only as a case that the switches of
// <shape/dtype.h> lack. Here that is an error, whatever the flags of the build are.
#if defined(__GNUC__)
#pragma GCC diagnostic error "-Wswitch"
#elif defined(_MSC_VER)
#pragma warning(error : 4062)
#endif

#include <shape/detail/packed/element.h>
#include <shape/detail/traits.h>

#define ROW_NUMBER(dtype, ...) ROW_OF_##dtype,
enum { SHAPE_DTYPES(ROW_NUMBER) };

#define CHECK_ROW(dtype, name, kind, bytes, block, stored, value)                                  \
  _Static_assert((int)ROW_OF_##dtype == (int)(dtype), #name " is out of order");                   \
  _Static_assert(((block) & ((block) - 1)) == 0, #name "'s block is no power of two");             \
  _Static_assert(_Generic(&shape_load_##name, default: true),                                      \
                 #name " has no function that reads it");
SHAPE_DTYPES(CHECK_ROW)

#define CHECK_STRUCT(dtype, name, kind, bytes, block, stored, value)                               \
  _Static_assert(sizeof(stored) == (bytes), #stored " has another size on this target");
SHAPE_QUANTISED_DTYPES(CHECK_STRUCT)

const char *shape_dtype_name(shape_dtype dtype) {
#define ROW_NAME(dtype, name, ...) #name,
  static const char names[][sizeof "bool"] = {SHAPE_DTYPES(ROW_NAME)};
  return shape_dtype_bytes(dtype) ? names[dtype] : NULL;
}
