// What a conversion does with its arguments before it calls a kernel.
#ifndef SHAPE_DETAIL_CONVERT_ARGUMENTS_H
#define SHAPE_DETAIL_CONVERT_ARGUMENTS_H

#include <shape/detail/convert/cast.h>
#include <shape/status.h>

// An element of type `from`, cast to `to`, as the bits that shape_values holds.
SHAPE_KERNEL uint64_t shape_element_bits(shape_dtype to, const void *element, shape_dtype from) {
  uint64_t cast = 0;
  shape_cast_element(&cast, to, element, from);
  return shape_load_bits(&cast, shape_bytes_of(to));
}

// Whether the first elements of a destination that is not empty, and of its source, are fit to be
// used. The sizes are those of one element. A source that is not read may be anywhere.
SHAPE_INLINE shape_status shape_sides_check(const void *dst, size_t dst_size, const void *src,
                                            size_t src_size, bool is_read) {
  if (!dst || (is_read && !src)) return SHAPE_BAD_ARGUMENT;
  if ((uintptr_t)dst % dst_size || (uintptr_t)src % src_size) return SHAPE_MISALIGNED;
  return is_read && dst == src ? SHAPE_OVERLAP : SHAPE_OK;
}

// Chooses between a task with large tiles and one for short loops. Without vectors the first serves
// for all lengths, and the second is not compiled.
#define SHAPE_FILLS_TILES(condition) (!SHAPE_VECTOR_BYTES || (condition))

#endif
