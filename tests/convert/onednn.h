// oneDNN's reorder between two shape_tensors, for versions 2 and 3.
#ifndef SHAPEC_TESTS_CONVERT_ONEDNN_H
#define SHAPEC_TESTS_CONVERT_ONEDNN_H

#include <shape/shape.h>

typedef struct onednn_reorder onednn_reorder;

// NULL if oneDNN lacks an element type or a layout.
onednn_reorder *onednn_make(const shape_tensor *dst, const shape_tensor *src);
// False if oneDNN generates no code for it on this processor, and falls back on a portable loop.
bool onednn_is_jit(const onednn_reorder *reorder);
void onednn_run(onednn_reorder *reorder);
void onednn_free(onednn_reorder *reorder);

// Such as "2.6.3".
void onednn_version(char *version, size_t size);

// Fills `count` elements with values that oneDNN casts as shapec does: no NaN and no subnormals.
void onednn_fill(void *data, shape_dtype dtype, size_t count, uint64_t *seed);

#endif
