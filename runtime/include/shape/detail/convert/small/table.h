// Scaling from bytes to bytes by looking each up. A source has only 256 values, so a table of their
// results repays its making once a few hundred elements share a scale. One channel is done at a
// time, which keeps the stack to one table.
#ifndef SHAPE_DETAIL_CONVERT_SMALL_TABLE_H
#define SHAPE_DETAIL_CONVERT_SMALL_TABLE_H

#include <shape/detail/convert/small/elements.h>

#define SHAPE_FEWEST_LOOKED_UP 512 // elements for each table

typedef struct shape_table {
  ptrdiff_t pair; // the scale and bias that it was made for
  bool is_made;
  char result[256];
} shape_table;

SHAPE_KERNEL bool shape_suits_byte_table(const shape_line_plan *plan, const shape_patch *patch) {
  if (!SHAPE_SPENDS_CODE || !patch->is_scaled || plan->line.scale != 0) return false;
  if (shape_is_padded(patch) || plan->to_size != 1 || plan->from_size != 1) return false;
  ptrdiff_t alike = plan->line.extent;
  if (plan->row[0].scale == 0) alike *= plan->row[0].extent;
  // Rows whose scale differs must lie outside those that share one.
  if (plan->row[0].scale == 0 && plan->row[1].scale == 0 && plan->row[2].scale == 0 &&
      plan->row[3].scale == 0)
    alike *= plan->row[1].extent * plan->row[2].extent * plan->row[3].extent;
  return alike >= SHAPE_FEWEST_LOOKED_UP;
}

SHAPE_KERNEL void shape_make_table(shape_table *table, const shape_line_plan *plan,
                                   const shape_patch *patch, ptrdiff_t pair) {
  const shape_line_scale scaling = shape_line_scale_of(patch, pair, 0);
  for (int i = 0; i < 256; i++) {
    const unsigned char value = (unsigned char)i;
    shape_convert_small(&table->result[i], plan->to, (const char *)&value, plan->from, &scaling, 0);
  }
  table->pair = pair;
  table->is_made = true;
}

// Does one channel of a line, whose first element is at `element`.
SHAPE_KERNEL void shape_line_by_table(shape_spot element, const shape_line_plan *plan,
                                      const shape_patch *patch, shape_table *table) {
  enum { SHAPE_AT_ONCE = 8 };
  if (!table->is_made || table->pair != element.pair)
    shape_make_table(table, plan, patch, element.pair);
  const char *result = table->result;
  SHAPE_HIDE(result); // or its address is worked out again for each element
  for (size_t turns = (size_t)plan->line.extent / SHAPE_AT_ONCE; turns > 0; turns--) {
    SHAPE_SMALL_UNROLL
    for (int i = 0; i < SHAPE_AT_ONCE; i++)
      element.dst[i * plan->line.dst] = result[(unsigned char)element.src[i * plan->line.src]];
    element = shape_pixel_at(element, plan, SHAPE_AT_ONCE);
  }
  for (size_t left = (size_t)plan->line.extent % SHAPE_AT_ONCE; left > 0; left--) {
    *element.dst = result[(unsigned char)*element.src];
    element = shape_pixel_at(element, plan, 1);
  }
}

SHAPE_KERNEL void shape_convert_by_table(shape_spot first, const shape_line_plan *plan,
                                         const shape_patch *patch) {
  shape_table table;
  table.is_made = false;
  table.pair = 0;
  for (int c = 0; c < plan->channels; c++) SHAPE_FOR_OUTER_ROWS(plan) {
      shape_spot row = shape_rows_at(shape_channel_at(first, plan, c), plan, i1, i2, i3, i4);
      for (ptrdiff_t left = plan->row[0].extent; left > 0; left--) {
        shape_line_by_table(row, plan, patch, &table);
        row = shape_spot_after(row, plan, plan->row[0], 1);
      }
    }
}

#endif
