#include "import/kernels/placement.h"

#include "import/names.h"
#include "support/text.h"

#include <shape/detail/algebra.h>
#include <shape/detail/traits.h>

#include <string.h>

void placement_arrange(placement *place) {
  const shape_layout given = place->layout;
  shape_status status;
  if (place->has_strides) {
    status = shape_layout_strided(&place->layout, given.extent, given.rank, given.stride);
    if (status == SHAPE_OK) place->span = shape_layout_span(&place->layout);
  } else {
    status = shape_layout_arrange(&place->layout, given.extent, given.rank, &place->arrangement,
                                  &place->span);
  }
  if (status == SHAPE_OK && shape_span_bytes(place->span, place->dtype, 1) >= 0) return;
  place->layout = given;
  place->span = -1;
}

placement placement_row_major(const net_form *form) {
  placement place = {.dtype = form->dtype, .layout.rank = form->rank};
  for (int axis = 0; axis < form->rank; axis++) {
    place.layout.extent[axis] = form->extent[axis];
    place.arrangement.order[axis] = axis;
  }
  placement_arrange(&place);
  return place;
}

placement placement_like(const placement *model, const net_form *form) {
  placement place = placement_row_major(form);
  memcpy(place.axes, model->axes, sizeof place.axes);
  memcpy(place.arrangement.order, model->arrangement.order, sizeof place.arrangement.order);
  placement_arrange(&place);
  return place;
}

// Such a name tells only an axis's place, which it does not keep through a reshape.
static bool is_plain_name(const char *name) {
  if (*name == 'd' && name[1] && !name[1 + strspn(name + 1, "0123456789")]) return true;
  return strcmp(name, "i") == 0 || strcmp(name, "row") == 0 || strcmp(name, "column") == 0;
}

bool placement_has_names(const placement *place) {
  for (int axis = 0; axis < place->layout.rank; axis++)
    if (!place->axes[axis]) return false;
  return true;
}

void placement_name_axes(pool *memory, placement *place) {
  if (placement_has_names(place)) return;
  tensor_form form = {.rank = place->layout.rank};
  for (int axis = 0; axis < form.rank; axis++)
    if (place->axes[axis] && !is_plain_name(place->axes[axis])) form.axis[axis] = place->axes[axis];
  const char *const *names = names_of_axes(memory, &form);
  for (int axis = 0; axis < form.rank; axis++) place->axes[axis] = names[axis];
}

placement placement_permuted(const placement *place, const int *axes) {
  placement result = *place;
  int rank = place->layout.rank, new_axis[SHAPE_MAX_RANK];
  for (int axis = 0; axis < rank; axis++) {
    new_axis[axes[axis]] = axis;
    result.axes[axis] = place->axes[axes[axis]];
    result.arrangement.pitch[axis] = place->arrangement.pitch[axes[axis]];
  }
  for (int i = 0; i < rank; i++)
    result.arrangement.order[i] = new_axis[place->arrangement.order[i]];
  for (int i = 0; i < place->arrangement.block_count; i++)
    result.arrangement.block[i].axis = new_axis[place->arrangement.block[i].axis];
  shape_layout_permute(&result.layout, axes);
  return result;
}

static int64_t count_of(const placement *place) {
  int64_t count = 0;
  shape_count(place->layout.extent, place->layout.rank, &count);
  return count;
}

bool placement_is_dense(const placement *place) {
  return place->span == count_of(place);
}

bool placement_serves(const placement *held, const placement *wanted) {
  if (count_of(held) == 0) return true;
  return held->span >= wanted->span && shape_layout_equal(&held->layout, &wanted->layout);
}

// The next axis from `axis` on whose extent is not 1; the rank if there is none.
static int next_long_axis(const shape_layout *layout, int axis) {
  while (axis < layout->rank && layout->extent[axis] == 1) axis++;
  return axis;
}

// Puts the long axes in the order of their strides, and leaves the others where they are.
static void order_by_strides(placement *place, const int64_t *strides) {
  const shape_layout *layout = &place->layout;
  int *order = place->arrangement.order;
  for (int i = next_long_axis(layout, 0); i < layout->rank; i = next_long_axis(layout, i + 1)) {
    for (int j = next_long_axis(layout, i + 1); j < layout->rank;
         j = next_long_axis(layout, j + 1)) {
      if (strides[order[j]] <= strides[order[i]]) continue;
      int outer = order[j];
      order[j] = order[i];
      order[i] = outer;
    }
  }
}

// The long axes of both are taken in groups of equal counts. A group of the old ones must be one
// stretch of memory, which the new ones then divide afresh.
static bool regroup_axes(const placement *place, placement *result) {
  const shape_layout *old = &place->layout, *fresh = &result->layout;
  int64_t strides[SHAPE_MAX_RANK] = {0};
  int from = next_long_axis(old, 0), to = next_long_axis(fresh, 0);
  while (from < old->rank) {
    int first_from = from, first_to = to;
    int64_t old_count = old->extent[from], new_count = fresh->extent[to];
    while (old_count != new_count) {
      if (new_count < old_count) {
        to = next_long_axis(fresh, to + 1);
        new_count *= fresh->extent[to];
        continue;
      }
      int inner = next_long_axis(old, from + 1);
      if (old->stride[from] != old->stride[inner] * old->extent[inner]) return false;
      from = inner;
      old_count *= old->extent[from];
    }
    int64_t stride = old->stride[from];
    for (int axis = to; axis >= first_to; axis--) {
      strides[axis] = stride;
      stride *= fresh->extent[axis];
    }
    if (from == first_from && to == first_to) result->axes[to] = place->axes[from];
    from = next_long_axis(old, from + 1);
    to = next_long_axis(fresh, to + 1);
  }
  order_by_strides(result, strides);
  return true;
}

bool placement_reshaped(const placement *place, const net_form *form, placement *result) {
  const shape_layout *old = &place->layout;
  if (old->rank == form->rank &&
      memcmp(old->extent, form->extent, (size_t)form->rank * sizeof *form->extent) == 0) {
    *result = *place;
    return true;
  }
  *result = placement_row_major(form);
  if (net_count(form) == 0) return true;
  if (!placement_is_dense(place) || old->block_count || !regroup_axes(place, result)) return false;
  bool keeps_batch = old->rank && form->rank && old->extent[0] == 1 && form->extent[0] == 1;
  if (keeps_batch) result->axes[0] = place->axes[0];
  placement_arrange(result);
  return true;
}

placement placement_squeezed(const placement *place) {
  placement result = {.dtype = place->dtype, .align = place->align};
  const shape_arrangement *old = &place->arrangement;
  int new_axis[SHAPE_MAX_RANK], placed = 0;
  for (int axis = 0; axis < place->layout.rank; axis++) {
    new_axis[axis] = place->layout.extent[axis] == 1 ? -1 : result.layout.rank++;
    if (new_axis[axis] < 0) continue;
    result.axes[new_axis[axis]] = place->axes[axis];
    result.layout.extent[new_axis[axis]] = place->layout.extent[axis];
  }
  for (int i = 0; i < place->layout.rank; i++)
    if (new_axis[old->order[i]] >= 0) result.arrangement.order[placed++] = new_axis[old->order[i]];
  for (int i = 0; i < old->block_count; i++) {
    shape_block block = {new_axis[old->block[i].axis], old->block[i].size, 0};
    if (block.axis >= 0) result.arrangement.block[result.arrangement.block_count++] = block;
  }
  placement_arrange(&result);
  return result;
}

operand placement_operand(const placement *place) {
  operand result = {.dtype = place->dtype, .layout = place->layout};
  result.bytes = shape_span_bytes(place->span, place->dtype, 1);
  memcpy(result.axis_names, place->axes, sizeof result.axis_names);
  return result;
}

static placement as_listed(const placement *place, axis_listing listing) {
  if (listing == IN_TENSOR_ORDER) return *place;
  return placement_permuted(place, place->arrangement.order);
}

// Adds one argument of an attribute, and the attribute itself before its first.
static void add_argument(text *out, const char *attribute, bool *is_open, const char *axis,
                         int64_t value) {
  if (*is_open)
    text_add(out, ", ");
  else
    text_format(out, " %s(", attribute);
  text_format(out, "%s: %lld", axis, (long long)value);
  *is_open = true;
}

static void close_attribute(text *out, bool *is_open) {
  if (*is_open) text_add(out, ")");
  *is_open = false;
}

static void add_order(text *out, const placement *place) {
  const int *order = place->arrangement.order;
  bool is_row_major = true;
  for (int i = 0; i < place->layout.rank; i++) is_row_major &= order[i] == i;
  if (is_row_major) return;
  for (int i = 0; i < place->layout.rank; i++)
    text_format(out, "%s%s", i ? ", " : " order(", place->axes[order[i]]);
  text_add(out, ")");
}

static void add_attributes(text *out, const placement *place) {
  const shape_arrangement *a = &place->arrangement;
  bool is_open = false;
  for (int axis = 0; place->has_strides && axis < place->layout.rank; axis++)
    add_argument(out, "strides", &is_open, place->axes[axis], place->layout.stride[axis]);
  close_attribute(out, &is_open);
  if (!place->has_strides) add_order(out, place);
  for (int i = 0; i < a->block_count; i++)
    add_argument(out, "block", &is_open, place->axes[a->block[i].axis], a->block[i].size);
  close_attribute(out, &is_open);
  for (int axis = 0; axis < place->layout.rank; axis++)
    if (a->pitch[axis])
      add_argument(out, "pitch", &is_open, place->axes[axis],
                   shape_offset_bytes(a->pitch[axis], place->dtype));
  close_attribute(out, &is_open);
  if (place->align) text_format(out, " align(%lld)", (long long)place->align);
}

const char *placement_type(pool *memory, const placement *place, axis_listing listing) {
  const placement listed = as_listed(place, listing);
  text out = {0};
  text_format(&out, "%s[", shape_dtype_name(listed.dtype));
  for (int axis = 0; axis < listed.layout.rank; axis++)
    text_format(&out, "%s%s: %lld", axis ? ", " : "", listed.axes[axis],
                (long long)listed.layout.extent[axis]);
  text_add(&out, "]");
  add_attributes(&out, &listed);
  return text_finish(&out, memory);
}

const char *placement_summary(pool *memory, const placement *place, axis_listing listing) {
  const placement listed = as_listed(place, listing);
  text out = {0};
  text_format(&out, "%s_%s", shape_dtype_name(listed.dtype), listed.layout.rank ? "" : "scalar");
  for (int axis = 0; axis < listed.layout.rank; axis++)
    text_format(&out, "%s%lld", axis ? "x" : "", (long long)listed.layout.extent[axis]);
  return text_finish(&out, memory);
}
