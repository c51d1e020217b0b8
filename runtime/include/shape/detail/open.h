// What the headers of open models and blobs call. An open model is a struct of handles, and its
// members are placed at run time by the rule that the compiler follows for a fixed one:
//
//   shape_placer placer = shape_placer_start(memory, SHAPE_OK);
//   shape_placer_add(&placer, net_vector_bytes(&placer.each, sizes), 1, NET_VECTOR_ALIGN, NULL);
//   model->norm.data = (float *)shape_placer_element(&placer, 0);
//   ...
//   return shape_placer_finish(placer);
#ifndef SHAPE_DETAIL_OPEN_H
#define SHAPE_DETAIL_OPEN_H

#include <shape/detail/generated.h>

SHAPE_BEGIN_PRIVATE

typedef struct shape_placer {
  shape_status status; // the first failure
  char *memory;        // NULL if the model is only being measured
  size_t bytes;        // to the end of the members so far
  uint32_t align;      // the greatest among them

  // The latest member.
  size_t offset;
  size_t each; // the bytes of one of its elements
} shape_placer;

// `status` is that of the sizes.
shape_placer shape_placer_start(void *memory, shape_status status);

// Places `count` elements of `placer->each` bytes, unless measuring them gave a bad `status`. They
// follow the members so far, or start at `*pinned` if that is not NULL.
void shape_placer_add(shape_placer *placer, shape_status status, int64_t count, uint32_t align,
                      const int64_t *pinned);

// The same for a nested open model, which `inner` has measured.
void shape_placer_add_model(shape_placer *placer, shape_placer inner, int64_t count, uint32_t align,
                            const int64_t *pinned);

// An element of the latest member; NULL if it is empty.
void *shape_placer_element(const shape_placer *placer, ptrdiff_t index);

// Rounds the bytes up to the alignment.
shape_placer shape_placer_finish(shape_placer placer);

// Where the two halves of an open blob lie. Each has `bytes`, padding included.
typedef struct shape_halves {
  void *data, *diff;
  size_t bytes;
  bool read_only;
} shape_halves;

// An open blob's `_copy`.
shape_status shape_halves_copy(const shape_halves *dst, const shape_halves *src, bool with_diff);

SHAPE_FUNCTION ptrdiff_t shape_span_of(shape_tensor tensor) {
  return (ptrdiff_t)shape_layout_span(&tensor.layout);
}

// An address for a handle that is made only to be asked for its layout. It is never read.
SHAPE_INLINE const void *shape_nowhere(uint32_t align) {
  return (const void *)(uintptr_t)align;
}

SHAPE_END_PRIVATE

#endif
