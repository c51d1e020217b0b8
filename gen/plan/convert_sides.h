// The two sides of a conversion as formulas in one set of names, with stand-ins for what is open.
#ifndef SHAPEC_PLAN_CONVERT_SIDES_H
#define SHAPEC_PLAN_CONVERT_SIDES_H

#include "plan/convert.h"

// Stands in for an open extent: longer than any tile, and no multiple of one.
enum { OPEN_EXTENT = 1021 };

// Axes are in the destination's order.
typedef struct convert_side {
  formula extent[SHAPE_MAX_RANK];
  formula stride[SHAPE_MAX_RANK];
  shape_layout guess; // with the real blocks, and stand-ins for open extents and strides
} convert_side;

typedef struct convert_sides {
  const conversion *conversion;
  convert_side dst, src;
  formula start[SHAPE_MAX_RANK];
} convert_sides;

// Extents that the generated function has found equal get one formula, a constant if either is.
convert_sides convert_sides_of(pool *memory, const conversion *k, const convert_case *assumed);

// Whether the cutting of an axis depends on a `?`. Its strides alone do not make it so.
bool convert_axis_is_open(const convert_sides *sides, int index);

// What a constant index on an axis adds to an offset.
formula convert_side_offset(pool *memory, const convert_side *side, int index, int64_t position);

// Whether a type's `?` leave it open which of its axes lie innermost.
bool convert_order_is_open(const type *t);

// Adds the gaps that keep the destination's elements apart, unless they are sure to be wide enough.
void convert_find_gaps(pool *memory, const convert_sides *sides, convert_plan *plan);

#endif
