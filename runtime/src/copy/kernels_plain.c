// The kernels of shape_copy that take their element types at run time. Without vectors they are
// all there is.
#include "copy.h"

#include <shape/detail/convert.h>

void shape_kernel_plain(void *dst, shape_dtype to, const void *src, shape_dtype from,
                        const shape_patch *patch) {
  shape_copy_plainly(dst, to, src, from, patch);
}

#if SHAPE_VECTOR_BYTES
static void cast_slowly(char *dst, shape_dtype to, const char *src, shape_dtype from,
                        ptrdiff_t count) {
  shape_patch patch = shape_patch_of(1);
  patch.inner = shape_loop_of(count, 1, 1);
  shape_kernel_plain(dst, to, src, from, &patch);
}

#define CAST_TO(type)                                                                              \
  case SHAPE_##type:                                                                               \
    for (ptrdiff_t i = 0; i < count; i++)                                                          \
      shape_cast_element(dst + i * shape_bytes_of(SHAPE_##type), SHAPE_##type,                     \
                         src + i * shape_bytes_of(from), from);                                    \
    break;

SHAPE_KERNEL void cast_to_wide(char *dst, shape_dtype to, const char *src, shape_dtype from,
                               ptrdiff_t count) {
  switch (to) {
    CAST_TO(F32)
    CAST_TO(F64)
    CAST_TO(I32)
    CAST_TO(I64)
  default: cast_slowly(dst, to, src, from, count);
  }
}

// The common pairs get a loop each, without a switch in it.
static void cast_run(char *dst, shape_dtype to, const char *src, shape_dtype from,
                     ptrdiff_t count) {
  switch (from) {
  case SHAPE_F32: cast_to_wide(dst, to, src, SHAPE_F32, count); break;
  case SHAPE_F64: cast_to_wide(dst, to, src, SHAPE_F64, count); break;
  case SHAPE_I32: cast_to_wide(dst, to, src, SHAPE_I32, count); break;
  case SHAPE_I64: cast_to_wide(dst, to, src, SHAPE_I64, count); break;
  default: cast_slowly(dst, to, src, from, count); break;
  }
}

void shape_kernel_wide(void *dst, shape_dtype to, const void *src, shape_dtype from,
                       const shape_patch *patch) {
  const shape_loop inner = patch->inner, outer = patch->outer, batch = patch->batch;
  for (ptrdiff_t n = 0; n < batch.extent; n++)
    for (ptrdiff_t j = 0; j < outer.extent; j++)
      for (ptrdiff_t i = 0; i < inner.extent; i++)
        cast_run((char *)dst + (n * batch.dst + j * outer.dst + i * inner.dst) * shape_bytes_of(to),
                 to,
                 (const char *)src +
                     (n * batch.src + j * outer.src + i * inner.src) * shape_bytes_of(from),
                 from, patch->run);
}
#endif
