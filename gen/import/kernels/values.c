#include "import/kernels/values.h"

#include "graph/constant.h"
#include "sema/operand.h"

#include <shape/detail/traits.h>

#include <float.h>
#include <math.h>
#include <stdlib.h>

const char *number_text(pool *memory, double value, shape_dtype dtype) {
  if (value == 0) return signbit(value) ? "-0.0" : "0";
  if (value == floor(value) && fabs(value) < 1e9) return pool_format(memory, "%.0f", value);
  for (int digits = 1;; digits++) {
    const char *written = pool_format(memory, "%.*e", digits - 1, value);
    double read = strtod(written, NULL);
    bool is_same = dtype == SHAPE_F64 ? read == value : (float)read == (float)value;
    if (is_same || digits == DBL_DECIMAL_DIG) return pool_format(memory, "%.*g", digits, value);
  }
}

static bool is_integer(shape_dtype dtype) {
  return !shape_dtype_is_float(dtype) && !shape_dtype_is_quantised(dtype);
}

bool field_is_number(network *net, const net_field *given) {
  net_number value;
  if (!given->axes || *given->axes || !net_is_uniform(net, given->tensor, &value)) return false;
  return !net_is_float(given->tensor->form.dtype) || isfinite(value.real);
}

bool field_is_zero(network *net, const net_field *given) {
  const net_tensor *tensor = given->tensor;
  net_number value;
  if (!net_is_uniform(net, tensor, &value)) return false;
  return net_is_float(tensor->form.dtype) ? value.real == 0 : value.integer == 0;
}

static const char *wrong_type(pool *memory, const net_field *given, shape_dtype wanted) {
  return pool_format(memory, "takes its '%s' as %s, where the operator has %s", given->name,
                     shape_dtype_name(wanted), shape_dtype_name(given->tensor->form.dtype));
}

const char *number_problem(network *net, const net_field *given, shape_dtype dtype,
                           const char **number) {
  pool *memory = net->memory;
  const net_tensor *tensor = given->tensor;
  net_number value;
  if (!net_is_uniform(net, tensor, &value))
    return pool_format(memory, "takes its '%s' as one number, where the operator has a tensor",
                       given->name);
  if (net_is_float(dtype) != net_is_float(tensor->form.dtype))
    return wrong_type(memory, given, dtype);
  if (net_is_float(dtype)) {
    if (!(fabs(value.real) <= (dtype == SHAPE_F64 ? DBL_MAX : FLT_MAX)))
      return pool_format(memory, "takes its '%s' as a number, which cannot be %g", given->name,
                         value.real);
    *number = number_text(memory, value.real, dtype);
    return NULL;
  }
  // The least i64 has no literal.
  *number = value.integer == INT64_MIN ? pool_format(memory, "%lld - 1", (long long)INT64_MIN + 1)
                                       : pool_format(memory, "%lld", (long long)value.integer);
  if (integer_fits(value.integer, dtype)) return NULL;
  return pool_format(memory, "takes its '%s' as %s, which cannot hold %s", given->name,
                     shape_dtype_name(dtype), *number);
}

// A u64 past the largest i64 is read as that, so it is refused too.
static bool all_integers_fit(network *net, const net_tensor *tensor, shape_dtype dtype) {
  const int64_t *integers = constant_integers(net->graph, tensor->constant);
  int64_t count = net_count(&tensor->form);
  for (int64_t i = 0; integers && i < count; i++) {
    bool may_be_cut = tensor->form.dtype == SHAPE_U64 && integers[i] == INT64_MAX;
    if (may_be_cut || !integer_fits(integers[i], dtype)) return false;
  }
  return integers != NULL;
}

const char *cast_problem(network *net, const net_field *given, shape_dtype wanted) {
  pool *memory = net->memory;
  const net_tensor *tensor = given->tensor;
  shape_dtype own = tensor->form.dtype;
  if (own == wanted) return NULL;
  if (tensor->origin != NET_CONSTANT || shape_dtype_is_packed(own))
    return wrong_type(memory, given, wanted);
  if (shape_dtype_is_float(own) && shape_dtype_is_float(wanted)) return NULL;
  if (!is_integer(own) || !is_integer(wanted)) return wrong_type(memory, given, wanted);
  if (tensor->form.quantisation.count)
    return pool_format(memory, "%s, which is quantised and so is never cast",
                       wrong_type(memory, given, wanted));
  if (all_integers_fit(net, tensor, wanted)) return NULL;
  return pool_format(memory, "takes its '%s' as %s, which cannot hold all its values", given->name,
                     shape_dtype_name(wanted));
}
