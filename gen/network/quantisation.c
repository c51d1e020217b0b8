#include "network/quantisation.h"

#include <shape/detail/traits.h>

#include <float.h>
#include <math.h>

net_multiplier net_multiplier_of(network *net, double factor) {
  if (!(fabs(factor) < 0x1p31)) {
    net_fail(net, "has scales whose ratio is not a number below 2^31");
    return (net_multiplier){0};
  }
  int shift;
  int64_t multiplier = (int64_t)round(frexp(factor, &shift) * 0x1p31);
  if (multiplier == INT64_C(1) << 31) {
    multiplier /= 2;
    shift++;
  }
  if (shift < -31) return (net_multiplier){0};
  return (net_multiplier){(int32_t)multiplier, shift};
}

void net_add_multiplier(net_operator *op, const char *prefix, double factor, net_need need,
                        const char *unless) {
  pool *memory = op->net->memory;
  net_multiplier fixed = net_multiplier_of(op->net, factor);
  net_field *multiplier =
      net_add_integer(op, pool_format(memory, "%smultiplier", prefix), fixed.multiplier);
  net_field *shift = net_add_integer(op, pool_format(memory, "%sshift", prefix), fixed.shift);
  multiplier->need = shift->need = need;
  multiplier->unless = shift->unless = unless;
}

bool net_is_quantised(const net_form *form) {
  return form->quantisation.count > 0;
}

bool net_quantised_alike(const net_form *a, const net_form *b) {
  const net_quantisation *left = &a->quantisation, *right = &b->quantisation;
  if (left->count != right->count || (left->count > 1 && left->axis != right->axis)) return false;
  for (int64_t i = 0; i < left->count; i++)
    if (left->scales[i] != right->scales[i] || left->zero_points[i] != right->zero_points[i])
      return false;
  return true;
}

float net_scale_of(network *net, const net_form *form) {
  if (form->quantisation.count > 1) net_fail(net, "has several scales where it can take only one");
  return net_is_quantised(form) ? (float)form->quantisation.scales[0] : 1;
}

net_form net_regrouped(network *net, const net_form *form, int rank, const int64_t *extents) {
  net_form result = net_make_form(net, form->dtype, rank, extents);
  if (net_count(&result) != net_count(form)) net_disagree(net);
  net_scale_of(net, form);
  result.quantisation = form->quantisation;
  return result;
}

static int64_t zero_point_of(const net_form *form) {
  return net_is_quantised(form) ? form->quantisation.zero_points[0] : 0;
}

net_field *net_add_scale(net_operator *op, const char *name, const net_form *form) {
  const char *full_name = pool_format(op->net->memory, "%s_scale", name);
  return net_add_real(op, full_name, net_scale_of(op->net, form));
}

net_field *net_add_zero_point(net_operator *op, const char *name, const net_form *form) {
  const char *full_name = pool_format(op->net->memory, "%s_zero_point", name);
  return net_add_option(op, full_name, zero_point_of(form), 0);
}

void net_add_quantisation(net_operator *op, const char *name, const net_form *form) {
  const net_quantisation *quantisation = &form->quantisation;
  if (quantisation->count == 1) {
    net_add_scale(op, name, form);
    net_add_zero_point(op, name, form);
  } else if (quantisation->count > 1) {
    pool *memory = op->net->memory;
    size_t count = (size_t)quantisation->count;
    net_add_reals(op, pool_format(memory, "%s_scale", name), quantisation->scales, count);
    net_add_integers(op, pool_format(memory, "%s_zero_point", name), quantisation->zero_points,
                     count)
        ->need = NET_NEEDED_UNLESS_ZERO;
    net_add_integer(op, pool_format(memory, "%s_scale_axis", name), quantisation->axis);
  }
}

void net_make_scales_optional(net_operator *op) {
  static const char *const scales[] = {"input_scale", "other_scale", "output_scale"};
  for (size_t i = 0; i < COUNT_OF(scales); i++) {
    net_field *field = net_find_field(op, scales[i]);
    if (field) field->need = NET_OPTIONAL;
  }
}

void net_add_requantisation(net_operator *op, const net_form *input, const net_form *result) {
  size_t first = op->fields.count;
  net_add_quantisation(op, "input", input);
  net_add_quantisation(op, "output", result);
  if (!net_quantised_alike(input, result)) return;
  for (size_t i = first; i < op->fields.count; i++) op->fields.items[i]->need = NET_OPTIONAL;
}

// A bound is an f32, or an f64 for a result of f64. An open side is the largest finite number of
// that type, as in TFLite. `side` is -1 for the lower bound and 1 for the upper.
static void add_real_bound(net_operator *op, const char *name, bool is_given, double bound,
                           double side, const net_form *result) {
  bool is_wide = result->dtype == SHAPE_F64;
  double largest = is_wide ? DBL_MAX : FLT_MAX;
  bool is_open = !is_given || side * bound >= largest;
  net_form number = {.dtype = is_wide ? SHAPE_F64 : SHAPE_F32};
  const net_tensor *value = net_filled(op->net, &number, is_open ? side * largest : bound);
  net_field *field = net_add_input(op, name, value, "");
  if (is_open) field->need = NET_OPTIONAL;
}

typedef struct integer_range {
  int64_t least, most;
} integer_range;

static integer_range range_of(shape_dtype dtype) {
  int bits = 8 * shape_dtype_bytes(dtype);
  bool is_signed = shape_dtype_is_signed(dtype);
  if (bits >= 64) return (integer_range){is_signed ? -INT64_MAX : 0, INT64_MAX};
  int64_t count = INT64_C(1) << bits;
  if (is_signed) return (integer_range){-count / 2, count / 2 - 1};
  return (integer_range){0, count - 1};
}

// The element that is nearest to a real number. TFLite divides in f32.
static int64_t quantise(network *net, double real, const net_form *form) {
  integer_range range = range_of(form->dtype);
  double element = round(real);
  if (net_is_quantised(form) && fabs(real) <= FLT_MAX)
    element = (double)roundf((float)real / net_scale_of(net, form)) + (double)zero_point_of(form);
  if (!(element > (double)range.least)) return range.least;
  return element < (double)range.most ? (int64_t)element : range.most;
}

void net_add_clamp(net_operator *op, net_clamp clamp, const net_form *result) {
  if (net_is_float(result->dtype)) {
    add_real_bound(op, "min", clamp.has_min, clamp.min, -1, result);
    add_real_bound(op, "max", clamp.has_max, clamp.max, 1, result);
    return;
  }
  integer_range range = range_of(result->dtype), kept = range;
  if (clamp.has_min) kept.least = quantise(op->net, clamp.min, result);
  if (clamp.has_max) kept.most = quantise(op->net, clamp.max, result);
  net_add_option(op, "min", kept.least, range.least);
  net_add_option(op, "max", kept.most, range.most);
}
