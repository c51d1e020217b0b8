#include <shape/dtype.h>

const char *shape_dtype_name(shape_dtype dtype) {
  static const char names[][5] = {"f16", "bf16", "f32", "f64", "i8",  "i16", "i32",
                                  "i64", "u8",   "u16", "u32", "u64", "bool"};
  return shape_dtype_bytes(dtype) ? names[dtype] : NULL;
}
