// What the files of shape_copy share. A copy passes through them in this order:
//
//   copy.c     checks the arguments, unless quick.c can tell at a glance that they are right
//   cut.c      cuts the two layouts into nests of loops, which nest.c simplifies
//   run.c      takes one thread's share of each nest, and decides how to do it
//   choose.c   gives a nest's loops their roles in a task, with choose_*.c
//   find.c     finds a compiled kernel for the task, among those of kernels_*.c
//   call.c     calls that kernel inside the loops that remain
//
// Where no kernel does a whole task, passes.c chains several. fill.c writes what has no source.
// A copy to or from a packed type goes from copy.c to packed.c.
// The compiler plans with cut.c and choose.c too.
#ifndef SHAPE_COPY_COPY_H
#define SHAPE_COPY_COPY_H

#include "dispatch.h"

#include <shape/detail/convert/patch.h>
#include <shape/detail/convert/plan.h>
#include <shape/tensor.h>

SHAPE_BEGIN_PRIVATE

// A kernel made for one kind of task. One that only moves elements is given them as bytes.
typedef void shape_kernel(void *dst, shape_dtype to, const void *src, shape_dtype from,
                          const shape_patch *patch);

// These take any element types. The first goes an element at a time, and the second does runs
// without padding of elements that have 4 or 8 bytes in the source.
shape_kernel shape_kernel_plain;
shape_kernel shape_kernel_wide;

// shape_choose_task, for a task that the library can do at this width: by one kernel or by several.
bool shape_choose_library_task(shape_task *task, const shape_nest *nest, shape_dtype to,
                               shape_dtype from, int width);

// The fastest kernel that does a task in one pass, or NULL. The task has a source, and its padding,
// if any, is zeros with no lead.
shape_kernel *shape_find_kernel(const shape_task *task, shape_dtype to, shape_dtype from,
                                int width);

// The widest vectors that this processor has and that the library was built for, or 0.
int shape_copy_width(void);

// A task, ready to run.
typedef struct shape_call {
  shape_kernel *kernel;
  shape_patch patch;
  shape_dtype to, from;
  ptrdiff_t dst_start, src_start; // in bytes, as are the strides of `around` on both sides
  ptrdiff_t scale_start;
  int count;
  shape_loop around[SHAPE_MAX_LOOPS];
} shape_call;

void shape_call_prepare(shape_call *call, shape_kernel *kernel, const shape_task *task,
                        shape_dtype to, shape_dtype from);
void shape_call_run(shape_call *call, char *dst, const char *src, const shape_values *values);

// Everything about a copy but its layouts.
typedef struct shape_transfer {
  char *dst;
  const char *src;
  shape_dtype to, from;
  shape_values values;
  int width;       // of the widest vectors to use, in bytes
  int part, parts; // the share to do
} shape_transfer;

// Does all of shape_copy if its arguments are plainly right. False, with nothing written, if not.
bool shape_copy_quickly(const shape_tensor *dst, const shape_tensor *src);

// Does a copy whose arguments have been checked.
void shape_copy_checked(const shape_mapping *mapping, const shape_transfer *transfer);

// The same where either type is packed. SHAPE_UNSUPPORTED, with nothing written, if the
// destination's blocks cannot be made from that source. The origins are the offsets of the first
// elements from the two pointers: a source, and a 4-bit destination, may begin inside a block.
shape_status shape_copy_packed(const shape_mapping *mapping, const shape_transfer *transfer,
                               ptrdiff_t dst_origin, ptrdiff_t src_origin);

// Does the whole of a simplified nest, which it may change.
void shape_nest_run(const shape_transfer *transfer, shape_nest *nest);

// Does a simplified nest in several passes, through buffers in the first cache. False, with nothing
// written, if the library has no chain of kernels for it. A nest that is scaled has no padding.
bool shape_copy_in_passes(const shape_transfer *transfer, const shape_nest *nest);

// Writes a simplified nest that only fills. `value` has the bits of the caller's fill.
void shape_nest_fill(const shape_nest *nest, char *dst, shape_dtype to, uint64_t value);

// An element of type `from`, cast to `to`, as the bits that shape_values holds.
uint64_t shape_fill_bits(shape_dtype to, const void *element, shape_dtype from);

// Whether a tensor that has passed shape_tensor_check can be written, and if not, why.
shape_status shape_destination_check(const shape_tensor *dst);

SHAPE_END_PRIVATE

#endif
