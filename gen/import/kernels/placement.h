// A network's tensors have no layout. A *placement* gives one of them a layout and a name for each
// axis, which is all that a tensor type of the language has. Its axes are always in the order of
// the tensor's own.
#ifndef SHAPEC_IMPORT_KERNELS_PLACEMENT_H
#define SHAPEC_IMPORT_KERNELS_PLACEMENT_H

#include "network/network.h"
#include "sema/operand.h"

typedef struct placement {
  shape_dtype dtype;
  const char *axes[SHAPE_MAX_RANK]; // NULL for one that has no name yet
  shape_arrangement arrangement;
  bool has_strides; // they were given, and the arrangement has only their order
  int64_t align;    // 0 unless a kernel asks for more than the element's

  // These follow from the above, but for the rank, the extents and given strides.
  shape_layout layout;
  int64_t span; // -1 if it is too large
} placement;

// With no names.
placement placement_row_major(const net_form *form);
// A dense one with the names and the order of `model`, for a tensor of the same rank.
placement placement_like(const placement *model, const net_form *form);
// Works out `layout` and `span`, once the rest has been changed.
void placement_arrange(placement *place);
bool placement_has_names(const placement *place); // for all its axes
// Gives each axis that lacks a name a plain one.
void placement_name_axes(pool *memory, placement *place);

// Axis i of the result is axis `axes[i]` of the placement.
placement placement_permuted(const placement *place, const int *axes);
// The same bytes as the placement of a tensor that has the same elements in row-major order and
// other extents. False if no layout does that. Only axes that stay whole keep their names.
bool placement_reshaped(const placement *place, const net_form *form, placement *result);
// Without its axes of extent 1. It must be dense.
placement placement_squeezed(const placement *place);

bool placement_is_dense(const placement *place);
// Whether each element lies at the same byte in both, and `held` has all the room of `wanted`.
bool placement_serves(const placement *held, const placement *wanted);

// Its axes must have names.
operand placement_operand(const placement *place);

// As in "i8[n: 1, c: 8] block(c: 4)". The axes are listed as they lie in memory, unless they must
// stay in the tensor's order, as `pack` wants a weight's.
typedef enum axis_listing { IN_MEMORY_ORDER, IN_TENSOR_ORDER } axis_listing;

const char *placement_type(pool *memory, const placement *place, axis_listing listing);
// A short name for that type, as in "i8_1x8".
const char *placement_summary(pool *memory, const placement *place, axis_listing listing);

#endif
