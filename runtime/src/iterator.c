// The iterator is an odometer. Each axis gives a digit, and so does each of its blocks; neighbours
// that one stride describes are joined. The last digit is the run, and the one before it is the row
// of runs that shape_iterator_next steps through inline. The others turn here.
//
// The digits of an axis with block padding stop early, when their weight would carry the index past
// the extent.
#include <shape/detail/algebra.h>
#include <shape/detail/traits.h>
#include <shape/iterator.h>

// Appends an axis's digits, highest first. Those that never turn are left out.
static int add_digits(shape_digit *digits, int count, const shape_tensor *tensor, int axis) {
  const shape_layout *layout = &tensor->layout;
  int64_t extent = layout->extent[axis], weight = shape_layout_group(layout, axis);
  bool padded = extent % weight != 0;
  for (int i = -1; i < layout->block_count; i++) {
    shape_block part = {axis, (extent - 1) / weight + 1, layout->stride[axis]};
    if (i >= 0) {
      part = layout->block[i];
      if (part.axis != axis) continue;
      weight /= part.size;
    }
    if (part.size == 1 || weight >= extent) continue;
    ptrdiff_t stride_bytes = (ptrdiff_t)part.stride * shape_dtype_bytes(tensor->dtype);
    digits[count++] = (shape_digit){0, part.size, padded ? weight : 0, stride_bytes, axis};
  }
  return count;
}

// In memory order a flipped axis is walked from its last index, so that it can form runs. Returns
// how far that moves the first element. Such an axis has no blocks, and so is a single digit.
static ptrdiff_t turn_upwards(shape_digit *digits, int count) {
  ptrdiff_t moved_bytes = 0;
  for (shape_digit *digit = digits; digit < digits + count; digit++) {
    if (digit->stride_bytes >= 0) continue;
    moved_bytes += (ptrdiff_t)(digit->size - 1) * digit->stride_bytes;
    digit->stride_bytes = -digit->stride_bytes;
  }
  return moved_bytes;
}

// A stride of 0 goes outermost, where it breaks no run.
static bool lies_outside(const shape_digit *a, const shape_digit *b) {
  return (size_t)a->stride_bytes - 1 > (size_t)b->stride_bytes - 1;
}

static void sort_digits(shape_digit *digits, int count) {
  for (int i = 1; i < count; i++) {
    shape_digit digit = digits[i];
    int place = i;
    for (; place > 0 && lies_outside(&digit, &digits[place - 1]); place--)
      digits[place] = digits[place - 1];
    digits[place] = digit;
  }
}

static bool can_join(const shape_digit *outer, const shape_digit *inner) {
  bool in_step = outer->weight == inner->weight * inner->size &&
                 (inner->weight == 0 || outer->axis == inner->axis);
  return in_step && outer->stride_bytes == shape_signed_multiply(inner->stride_bytes, inner->size);
}

static int join_digits(shape_digit *digits, int count) {
  int kept = 0;
  for (int i = 0; i < count; i++) {
    shape_digit digit = digits[i];
    if (kept > 0 && can_join(&digits[kept - 1], &digit)) digit.size *= digits[--kept].size;
    digits[kept++] = digit;
  }
  return kept;
}

// Where the last two digits cannot serve as row and run, digits of size 1 do.
static int add_row_and_run(shape_digit *digits, int count, int element_bytes) {
  const shape_digit once = {0, 1, 0, 0, 0};
  shape_digit run = once;
  if (count > 0 && digits[count - 1].stride_bytes == element_bytes) run = digits[--count];
  // All runs of a row must be equally long.
  if (count == 0 || (run.weight && digits[count - 1].axis == run.axis)) digits[count++] = once;
  digits[count] = run;
  return count + 1;
}

shape_status shape_iterator_init(shape_iterator *iterator, const shape_tensor *tensor,
                                 shape_order order) {
  if (!iterator || (order != SHAPE_INDEX_ORDER && order != SHAPE_MEMORY_ORDER))
    return SHAPE_BAD_ARGUMENT;
  shape_status status = shape_tensor_check(tensor);
  if (!status && shape_dtype_is_packed(tensor->dtype)) status = SHAPE_UNSUPPORTED;
  if (status) return status;
  *iterator = (shape_iterator){.detail = {.row = tensor->data, .outer_count = -1}};
  if (shape_layout_span(&tensor->layout) == 0) return SHAPE_OK;

  shape_walk *walk = &iterator->detail;
  int count = 0;
  for (int axis = 0; axis < tensor->layout.rank; axis++) {
    walk->ahead[axis] = tensor->layout.extent[axis];
    count = add_digits(walk->digit, count, tensor, axis);
  }
  if (order == SHAPE_MEMORY_ORDER) {
    walk->row += turn_upwards(walk->digit, count);
    sort_digits(walk->digit, count);
  }
  count = join_digits(walk->digit, count);
  walk->outer_count = add_row_and_run(walk->digit, count, shape_dtype_bytes(tensor->dtype)) - 2;
  walk->step_bytes = walk->digit[walk->outer_count].stride_bytes;
  return SHAPE_OK;
}

// How many values a digit takes, counting from 0, before it or its axis ends.
static int64_t values_of(const shape_walk *walk, const shape_digit *digit) {
  int64_t ahead = walk->ahead[digit->axis];
  if (digit->size * digit->weight <= ahead) return digit->size;
  return digit->weight == 1 ? ahead : (ahead - 1) / digit->weight + 1;
}

static bool next_row(shape_walk *walk) {
  for (int i = walk->outer_count - 1; i >= 0; i--) {
    shape_digit *digit = &walk->digit[i];
    int64_t *ahead = &walk->ahead[digit->axis];
    bool turns = digit->index + 1 < digit->size && digit->weight < *ahead;
    int64_t steps = turns ? 1 : -digit->index;
    digit->index += steps;
    *ahead -= steps * digit->weight;
    walk->row += (ptrdiff_t)(steps * digit->stride_bytes);
    if (turns) return true;
  }
  return false;
}

bool shape_walk_turn(shape_iterator *iterator) {
  shape_walk *walk = &iterator->detail;
  if (walk->started && !next_row(walk)) walk->outer_count = -1;
  if (walk->outer_count < 0) return false;
  const shape_digit *row = &walk->digit[walk->outer_count];
  walk->started = true;
  walk->runs_left = values_of(walk, row) - 1;
  iterator->data = walk->row;
  iterator->count = (size_t)values_of(walk, row + 1);
  return true;
}
