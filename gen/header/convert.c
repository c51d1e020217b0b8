// A conversion's two functions. `_part` checks its arguments and then follows the plan: it calls
// each task, or walks the elements itself, or goes by rows of blocks, or hands everything to the
// runtime's planner.
#include "header/convert.h"

#include <shape/detail/algebra.h>
#include <shape/detail/traits.h>

// What both functions begin with.
typedef struct {
  const char *result;     // void or shape_status
  const char *parameters; // up to those that `_part` adds
  const char *arguments;  // the same, by name
} signature;

// One element, for a conversion that takes them one at a time. Its indices are i0, i1 and so on.
typedef struct {
  int shared;                     // the axis that threads divide
  int64_t padded[SHAPE_MAX_RANK]; // extents, with the destination's block padding
  const char *dst, *src;          // terms of its offsets
  const char *pair;               // the index of its scale and bias
  const char *is_zero, *is_fill;  // conditions; "" if they never hold
} element_words;

const char *convert_indent(emitter *e, int depth) {
  return pool_format(e->memory, "%*s", 2 * depth, "");
}

const char *convert_dst_layout(emitter *e, const conversion *k) {
  return emit_layout(e, k->to, "dst->");
}

static const char *src_layout(emitter *e, const conversion *k) {
  return emit_layout(e, k->from, "src->");
}

shape_dtype convert_fill_dtype(const conversion *k) {
  if (k->to->has_open_dtype) return SHAPE_F64;
  shape_dtype dtype = shape_unpacked_dtype(k->to->dtype);
  return shape_dtype_is_half(dtype) ? SHAPE_F32 : dtype;
}

static const char *scale_pointers(const conversion *k) {
  if (!k->is_scaled) return "NULL, NULL";
  return k->scale_axis < 0 ? "&scale, &bias" : "scale, bias";
}

const char *convert_values(emitter *e, const conversion *k, bool scales, bool fills) {
  return pool_format(e->memory, "shape_values_of(%s, %s)",
                     scales ? scale_pointers(k) : "NULL, NULL", fills ? "bits" : "0");
}

static const char *parameter_type(const conversion *k, const conversion_parameter *parameter) {
  switch (parameter->kind) {
  case PARAMETER_SCALE:
  case PARAMETER_BIAS: return parameter->is_array ? "const float *" : "float";
  case PARAMETER_START: return "ptrdiff_t";
  case PARAMETER_FILL: break;
  }
  return emit_element(convert_fill_dtype(k));
}

static signature signature_of(emitter *e, const conversion *k) {
  bool returns_status = conversion_returns_status(k);
  const char *restricted = returns_status ? "" : "SHAPE_RESTRICT ";
  text parameters = {0}, arguments = {0};
  text_format(&parameters, "%s%s *%sdst, const %s *%ssrc", emit_receiver(k->to, TWINS),
              k->to->id.c_name, restricted, k->from->id.c_name, restricted);
  text_add(&arguments, "dst, src");
  if (k->takes_sizes) {
    text_add(&parameters, emit_sizes_parameter(e));
    text_add(&arguments, ", sizes");
  }
  for (size_t i = 0; i < k->parameters.count; i++) {
    const conversion_parameter *parameter = &k->parameters.items[i];
    text_format(&parameters, ", %s%s%s", parameter_type(k, parameter),
                parameter->is_array ? "" : " ", parameter->c_name);
    text_format(&arguments, ", %s", parameter->c_name);
  }
  return (signature){returns_status ? "shape_status" : "void", text_finish(&parameters, e->memory),
                     text_finish(&arguments, e->memory)};
}

// What the code that follows the checks reads. With an empty side, some arguments go unread.
typedef struct {
  bool writes, copies, fills;
} uses;

static uses uses_of(const conversion *k) {
  if (k->plan->method == CONVERT_BY_ELEMENT) return (uses){true, true, k->padded_axes != 0};
  const convert_case *general = &k->plan->cases.items[k->plan->cases.count - 1];
  uses found = {.writes = general->tasks.count > 0};
  for (size_t i = 0; i < general->tasks.count; i++) {
    const convert_box *box = &general->tasks.items[i]->box;
    found.copies |= !box->only_fills;
    found.fills |= (box->only_fills || convert_box_is_padded(box)) && box->fill == SHAPE_FILL_VALUE;
  }
  return found;
}

// "(void)from, (void)scale, (void)bias", or "" if everything is read.
static const char *unread_list(emitter *e, const conversion *k, uses used) {
  const struct {
    bool is_unread;
    const char *text;
  } names[] = {{!used.writes, "(void)to"},
               {!used.copies, "(void)from"},
               {!used.copies && k->is_scaled, "(void)scale, (void)bias"},
               {!used.fills && k->padded_axes, "(void)fill"}};
  text list = {0};
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    if (!names[i].is_unread) continue;
    text_separate(&list, ", ");
    text_add(&list, names[i].text);
  }
  return text_finish(&list, e->memory);
}

static const char *number_text(emitter *e, int64_t number) {
  return pool_format(e->memory, "%lld", (long long)number);
}

static void add_bound(text *out, const char *index, const char *relation, int64_t bound) {
  text_separate(out, " || ");
  text_format(out, "%s %s %lld", index, relation, (long long)bound);
}

static element_words words_for_elements(emitter *e, const conversion *k) {
  const shape_layout *dst = &k->to->layout;
  shape_layout src = k->from->layout;
  shape_layout_permute(&src, k->from_axis);
  element_words words = {.pair = "0"};
  text to = {0}, from = {0}, is_zero = {0}, is_fill = {0};
  for (int i = 0; i < dst->rank; i++) {
    int64_t start = k->start[i].constant, end = start + src.extent[i];
    const char *index = pool_format(e->memory, "i%d", i);
    const char *src_index =
        start ? pool_format(e->memory, "(%s - %lld)", index, (long long)start) : index;
    emit_add_offset(&to, dst, i, index, number_text(e, dst->stride[i]));
    emit_add_offset(&from, &src, i, src_index, number_text(e, src.stride[i]));
    if (i == k->scale_axis) words.pair = src_index;

    words.padded[i] = shape_checked_round_up(dst->extent[i], shape_layout_group(dst, i));
    if (words.padded[i] > words.padded[words.shared]) words.shared = i;
    if (words.padded[i] > dst->extent[i]) add_bound(&is_zero, index, ">=", dst->extent[i]);
    if (start > 0) add_bound(&is_fill, index, "<", start);
    if (end < dst->extent[i]) add_bound(&is_fill, index, ">=", end);
  }
  words.dst = text_finish(&to, e->memory);
  words.src = text_finish(&from, e->memory);
  words.is_zero = text_finish(&is_zero, e->memory);
  words.is_fill = text_finish(&is_fill, e->memory);
  return words;
}

// For each axis of the destination, that of the source.
static const char *axis_list(emitter *e, const conversion *k) {
  text list = {0};
  for (int i = 0; i < k->to->layout.rank; i++) {
    text_separate(&list, ", ");
    text_add_number(&list, k->from_axis[i]);
  }
  return list.length ? text_finish(&list, e->memory) : "0";
}

const char *convert_start_list(emitter *e, const conversion *k) {
  text list = {0};
  for (int i = 0; i < k->to->layout.rank; i++) {
    text_separate(&list, ", ");
    text_add(&list, formula_whole_text(e->memory, k->start[i], ""));
  }
  return text_finish(&list, e->memory);
}

// The fields of a shape_convert_options.
static const char *option_list(emitter *e, const conversion *k) {
  const char *pad = "0, NULL, NULL";
  if (k->padded_axes) pad = pool_format(e->memory, "%#x, start, &fill", k->padded_axes);
  return pool_format(e->memory, "%s, %d, %s, %s, %s", k->is_scaled ? "true" : "false",
                     k->scale_axis, scale_pointers(k), pad, emit_dtype(e, convert_fill_dtype(k)));
}

// The arguments of shape_tensor_from, but for the layout.
static const char *tensor_arguments(emitter *e, const type *t, const char *name, bool is_source) {
  const char *data = type_is_handle(t) ? pool_format(e->memory, "%s->data", name) : name;
  const char *read_only = type_is_handle(t) ? "dst->read_only" : "false";
  const char *dtype =
      t->has_open_dtype ? pool_format(e->memory, "%s->dtype", name) : emit_dtype(e, t->dtype);
  return pool_format(e->memory, "%s, %s, %s", data, dtype, is_source ? "true" : read_only);
}

static const char *dst_arguments(emitter *e, const conversion *k) {
  return tensor_arguments(e, k->to, "dst", false);
}

static const char *src_arguments(emitter *e, const conversion *k) {
  return tensor_arguments(e, k->from, "src", true);
}

static void write_summary(emitter *e, const declaration *d) {
  const conversion *k = d->conversion;
  emit_comment(e, NO_INDENT,
               pool_format(e->memory, "%s%s: %s -> %s, in `parts` shares.", d->id.name,
                           k->attributes, k->from->id.name, k->to->id.name),
               NULL);
}

static bool converts_packed_types(const program *file) {
  for (size_t i = 0; i < file->conversions.count; i++)
    if (file->conversions.items[i]->plan->method == CONVERT_IN_ROWS) return true;
  return false;
}

#include "convert.inc"

void emit_convert_includes(emitter *e) {
  write_includes(e);
}

void emit_convert(emitter *e, const declaration *d) {
  const convert_plan *plan = d->conversion->plan;
  int number = 0;
  for (size_t i = 0; i < plan->cases.count; i++) {
    const convert_case *each = &plan->cases.items[i];
    for (size_t j = 0; j < each->tasks.count; j++)
      emit_task_definition(e, d, each->tasks.items[j], number++);
  }
  if (plan->method == CONVERT_IN_ROWS) emit_packed_caster(e, d);
  const signature s = signature_of(e, d->conversion);
  write_functions(e, d, &s);
}
