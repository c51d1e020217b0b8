// What the files of shape_copy share.
#ifndef SHAPE_COPY_COPY_H
#define SHAPE_COPY_COPY_H

#include "dispatch.h"

#include <shape/detail/convert/patch.h>
#include <shape/detail/convert/plan.h>
#include <shape/tensor.h>

// A kernel made for one kind of task. One that only moves elements is given them as bytes.
typedef void shape_kernel(void *dst, shape_dtype to, const void *src, shape_dtype from,
                          const shape_patch *patch);

// Each gives its kernel for a task, or NULL. Tiles are cut down to the width in the name.
shape_kernel *shape_find_kernel_16(const shape_task *task, shape_dtype to, shape_dtype from);
shape_kernel *shape_find_kernel_32(const shape_task *task, shape_dtype to, shape_dtype from);
shape_kernel *shape_find_kernel_64(const shape_task *task, shape_dtype to, shape_dtype from);
shape_kernel *shape_find_small_kernel(const shape_task *task, shape_dtype to, shape_dtype from);

// These take any element types. The first goes an element at a time, and the second does runs
// without padding of elements that have 4 or 8 bytes in the source.
shape_kernel shape_kernel_plain;
shape_kernel shape_kernel_wide;
shape_kernel shape_kernel_zero;

// Where elements go and come from, and the widest vectors to use, in bytes.
typedef struct shape_transfer {
  char *dst;
  const char *src;
  shape_dtype to, from;
  int width;
} shape_transfer;

// A task, ready to run.
typedef struct shape_call {
  shape_kernel *kernel;
  shape_patch patch;
  shape_dtype to, from;
  ptrdiff_t dst_start, src_start; // in bytes, as are the strides of `around`
  int count;
  shape_loop around[SHAPE_MAX_LOOPS];
} shape_call;

// The fastest kernel that does a task in one pass, or NULL.
shape_kernel *shape_find_kernel(const shape_task *task, shape_dtype to, shape_dtype from,
                                int width);
void shape_call_prepare(shape_call *call, shape_kernel *kernel, const shape_task *task,
                        shape_dtype to, shape_dtype from);
void shape_call_run(const shape_call *call, char *dst, const char *src);

// Does a nest in several passes, through buffers in the first cache. It has at least
// SHAPE_FEWEST_IN_PASSES elements.
#define SHAPE_FEWEST_IN_PASSES 64
void shape_copy_in_passes(const shape_transfer *transfer, const shape_nest *nest);

// The widest vectors that this processor has and that the library was built for, or 0.
int shape_copy_width(void);

// A share of shape_copy, whose arguments have been checked, with vectors of at most `width` bytes.
void shape_copy_checked(const shape_tensor *dst, const shape_tensor *src, int width, int part,
                        int parts);

#endif
