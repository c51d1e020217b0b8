// The layout algebra behind shape_tensor: checked arithmetic, measures and the view steps. Layouts
// are known to be valid, as shape_layout_arrange, shape_layout_strided and the steps make them.
//
// Offsets count from element (0, ..., 0). An axis that was flipped has a negative stride, so some
// elements then have negative offsets. A blocked axis is never flipped.
#ifndef SHAPE_DETAIL_ALGEBRA_H
#define SHAPE_DETAIL_ALGEBRA_H

#include <shape/detail/signed.h>
#include <shape/tensor.h>

SHAPE_BEGIN_PRIVATE

// Every layout has fewer bytes than this.
#define SHAPE_BYTES_LIMIT (INT64_C(1) << 61)

// For sizes. These give -1 on overflow or if an operand is negative, so one test after a chain
// finds both. Strides need <shape/detail/signed.h>.
int64_t shape_checked_add(int64_t a, int64_t b);
int64_t shape_checked_multiply(int64_t a, int64_t b);
int64_t shape_checked_round_up(int64_t value, int64_t multiple); // `multiple` is positive

// `value` is not negative and `divisor` is positive. `rest`, which may be NULL, gets the remainder.
int64_t shape_divide(int64_t value, int64_t divisor, int64_t *rest);

// The bytes that `span` elements take, rounded up to `align`; -1 from SHAPE_BYTES_LIMIT on.
int64_t shape_span_bytes(int64_t span, shape_dtype dtype, int64_t align);

// Checks of what callers can fill in by hand. Extents pass whatever their product is.
shape_status shape_extents_check(const int64_t *dims, int rank);
shape_status shape_layout_check(const shape_layout *layout);
shape_status shape_tensor_check(const shape_tensor *tensor);

// The product of an axis's block sizes: 1 if it has none.
int64_t shape_layout_group(const shape_layout *layout, int axis);
bool shape_layout_is_blocked(const shape_layout *layout, int axis);

// What an index on one axis adds to an offset.
int64_t shape_layout_axis_offset(const shape_layout *layout, int axis, int64_t index);

// The lowest offset of an element: 0 unless a stride is negative, and 0 if there is no element. The
// highest is this plus the span, less one.
int64_t shape_layout_lowest(const shape_layout *layout);

// As shape_layout_span, but reaching to the end of the block padding.
int64_t shape_layout_padded_span(const shape_layout *layout);

// Whether two elements, or elements and block padding, share an offset. Strides that interleave too
// intricately for a bounded search count as overlapping.
bool shape_layout_overlaps(const shape_layout *layout);

// View steps. Those that move the first element add its offset to `*start`.
shape_status shape_layout_at(shape_layout *layout, int axis, int64_t index, int64_t *start);
shape_status shape_layout_slice(shape_layout *layout, int axis, int64_t begin, int64_t end,
                                int64_t *start);
shape_status shape_layout_every(shape_layout *layout, int axis, int64_t step);
// New axis i is old axis `axes[i]`.
shape_status shape_layout_permute(shape_layout *layout, const int *axes);
// Joins `count` axes from `first` on.
shape_status shape_layout_collapse(shape_layout *layout, int first, int count);
shape_status shape_layout_split(shape_layout *layout, int axis, const int64_t *extents, int count);
shape_status shape_layout_broadcast(shape_layout *layout, int64_t extent);
shape_status shape_layout_flip(shape_layout *layout, int axis, int64_t *start);
shape_status shape_layout_slide(shape_layout *layout, int axis, int64_t length);

SHAPE_END_PRIVATE

#endif
