// Folds that compute. Integers are computed as int64_t and wrap; reals are computed as doubles and
// rounded to their type after each operator, which for the basic operations gives the very result
// that the narrower type would.
#include "graph/onnx/folds.h"
#include "graph/onnx/geometry.h"

#include <math.h>
#include <string.h>

typedef enum operation {
  // Of two operands.
  ADD,
  SUBTRACT,
  MULTIPLY,
  DIVIDE,
  REMAINDER, // with the sign of the dividend, as in C
  MODULO,    // with the sign of the divisor, as in Python
  POWER,
  LEAST,
  GREATEST,
  EQUAL,
  LESS,
  LESS_OR_EQUAL,
  GREATER,
  GREATER_OR_EQUAL,
  AND,
  OR,
  XOR,
  // Of one.
  NEGATE,
  ABSOLUTE,
  SIGN,
  RECTIFY,
  NOT,
  FLOOR,
  CEILING,
  ROUND,
  RECIPROCAL,
  SQUARE_ROOT,
  EXPONENTIAL,
  LOGARITHM,
  SINE,
  COSINE
} operation;

static const struct {
  const char *kind;
  operation operation;
} operations[] = {
    {"Add", ADD},
    {"Sum", ADD},
    {"ReduceSum", ADD},
    {"Sub", SUBTRACT},
    {"Mul", MULTIPLY},
    {"ReduceProd", MULTIPLY},
    {"Div", DIVIDE},
    {"Mod", MODULO},
    {"Pow", POWER},
    {"Min", LEAST},
    {"ReduceMin", LEAST},
    {"Max", GREATEST},
    {"ReduceMax", GREATEST},
    {"Equal", EQUAL},
    {"Less", LESS},
    {"LessOrEqual", LESS_OR_EQUAL},
    {"Greater", GREATER},
    {"GreaterOrEqual", GREATER_OR_EQUAL},
    {"And", AND},
    {"Or", OR},
    {"Xor", XOR},
    {"Neg", NEGATE},
    {"Abs", ABSOLUTE},
    {"Sign", SIGN},
    {"Relu", RECTIFY},
    {"Not", NOT},
    {"Floor", FLOOR},
    {"Ceil", CEILING},
    {"Round", ROUND},
    {"Reciprocal", RECIPROCAL},
    {"Sqrt", SQUARE_ROOT},
    {"Exp", EXPONENTIAL},
    {"Log", LOGARITHM},
    {"Sin", SINE},
    {"Cos", COSINE},
};

// The table of operators gives these folds only to the kinds above.
static operation operation_of(const onnx_call *call) {
  if (call_is(call, "Mod") && node_integer(call->node, "fmod", 0)) return REMAINDER;
  size_t i = 0;
  while (i + 1 < COUNT_OF(operations) && !call_is(call, operations[i].kind)) i++;
  return operations[i].operation;
}

// A NaN wins, as it does in NumPy's minimum and maximum.
static double real_result(operation which, double a, double b) {
  switch (which) {
  case ADD: return a + b;
  case SUBTRACT: return a - b;
  case MULTIPLY: return a * b;
  case DIVIDE: return a / b;
  case REMAINDER: return fmod(a, b);
  case MODULO: return a - floor(a / b) * b;
  case POWER: return pow(a, b);
  case LEAST: return a < b || isnan(a) ? a : b;
  case GREATEST: return a > b || isnan(a) ? a : b;
  case EQUAL: return a == b;
  case LESS: return a < b;
  case LESS_OR_EQUAL: return a <= b;
  case GREATER: return a > b;
  case GREATER_OR_EQUAL: return a >= b;
  case AND: return a != 0 && b != 0;
  case OR: return a != 0 || b != 0;
  case XOR: return (a != 0) != (b != 0);
  case NEGATE: return -a;
  case ABSOLUTE: return fabs(a);
  case SIGN: return isnan(a) ? a : (a > 0) - (a < 0);
  case RECTIFY: return a < 0 ? 0 : a;
  case NOT: return a == 0;
  case FLOOR: return floor(a);
  case CEILING: return ceil(a);
  case ROUND: return nearbyint(a);
  case RECIPROCAL: return 1 / a;
  case SQUARE_ROOT: return sqrt(a);
  case EXPONENTIAL: return exp(a);
  case LOGARITHM: return log(a);
  case SINE: return sin(a);
  case COSINE: return cos(a);
  }
  return NAN;
}

static int64_t negated(int64_t a) {
  return (int64_t)(0 - (uint64_t)a);
}

// `b` is not 0. Dividing the least integer by -1 would trap.
static int64_t divided(operation which, int64_t a, int64_t b) {
  if (b == -1) return which == DIVIDE ? negated(a) : 0;
  if (which == DIVIDE) return a / b;
  int64_t remainder = a % b;
  bool has_other_sign = remainder && (remainder < 0) != (b < 0);
  return which == MODULO && has_other_sign ? remainder + b : remainder;
}

// An element while it is computed with.
typedef struct number {
  bool is_real;
  int64_t integer;
  double real;
} number;

static number integer_number(int64_t integer) {
  return (number){false, integer, (double)integer};
}

// What has no case here is computed in reals, and cut to an integer when it is stored.
static number apply(onnx_call *call, operation which, number one, number two) {
  int64_t a = one.integer, b = two.integer;
  if (!one.is_real && !two.is_real) switch (which) {
    case ADD: return integer_number((int64_t)((uint64_t)a + (uint64_t)b));
    case SUBTRACT: return integer_number((int64_t)((uint64_t)a - (uint64_t)b));
    case MULTIPLY: return integer_number((int64_t)((uint64_t)a * (uint64_t)b));
    case DIVIDE:
    case REMAINDER:
    case MODULO:
      if (!b) call_fail(call, "divides by zero");
      return integer_number(b ? divided(which, a, b) : 0);
    case LEAST: return a < b ? one : two;
    case GREATEST: return a > b ? one : two;
    case EQUAL: return integer_number(a == b);
    case LESS: return integer_number(a < b);
    case LESS_OR_EQUAL: return integer_number(a <= b);
    case GREATER: return integer_number(a > b);
    case GREATER_OR_EQUAL: return integer_number(a >= b);
    case NEGATE: return integer_number(negated(a));
    case ABSOLUTE: return integer_number(a < 0 ? negated(a) : a);
    case RECTIFY: return integer_number(a < 0 ? 0 : a);
    default: break;
    }
  return (number){.is_real = true, .real = real_result(which, one.real, two.real)};
}

static number load(const onnx_call *call, size_t place, int64_t index) {
  onnx_code code = call_type(call, place)->code;
  const void *elements = call_elements(call, place);
  if (!onnx_is_real(code)) return integer_number(onnx_integer_at(code, elements, index));
  return (number){.is_real = true, .real = onnx_real_at(code, elements, index)};
}

static void store(const fold_result *result, int64_t index, number element) {
  if (element.is_real)
    onnx_set_real(result->type->code, result->elements, index, element.real);
  else
    onnx_set_integer(result->type->code, result->elements, index, element.integer);
}

bool fold_unary(onnx_call *call, const fold_result *result) {
  operation which = operation_of(call);
  for (int64_t i = 0, count = onnx_count(result->type); i < count; i++)
    store(result, i, apply(call, which, load(call, 0, i), integer_number(0)));
  return true;
}

// Sum, Min and Max take any number of inputs.
bool fold_binary(onnx_call *call, const fold_result *result) {
  operation which = operation_of(call);
  size_t count = call->node->inputs.count;
  onnx_type second = onnx_aligned_type(call, count > 1 ? 1 : 0);
  int64_t index[SHAPE_MAX_RANK] = {0}, to = 0;
  do {
    number total = {0};
    for (size_t place = 0; place < count; place++) {
      const onnx_type *type = place == 1 ? &second : call_type(call, place);
      number element = load(call, place, fold_broadcast_offset(type, result->type->rank, index));
      total = place ? apply(call, which, total, element) : element;
    }
    store(result, to++, total);
  } while (fold_next_index(result->type, index));
  return !call->cause;
}

bool fold_clip(onnx_call *call, const fold_result *result) {
  double least = -INFINITY, most = INFINITY;
  if (!call_real(call, "min", 1, &least) || !call_real(call, "max", 2, &most)) return false;
  for (int64_t i = 0, count = onnx_count(result->type); i < count; i++) {
    number element = load(call, 0, i);
    if (element.real < least) element = (number){.is_real = true, .real = least};
    if (element.real > most) element = (number){.is_real = true, .real = most};
    store(result, i, element);
  }
  return true;
}

// What a reduction of no elements gives.
static number identity_of(operation which) {
  if (which == LEAST) return (number){.is_real = true, .real = INFINITY};
  if (which == GREATEST) return (number){.is_real = true, .real = -INFINITY};
  return integer_number(which == MULTIPLY);
}

// An index of the input is one of the `kept` extents plus one of the `reduced` extents.
bool fold_reduce(onnx_call *call, const fold_result *result) {
  const onnx_type *input = call_type(call, 0);
  operation which = operation_of(call);
  axis_list axes;
  if (!onnx_find_reduced_axes(call, &axes)) return false;
  onnx_type kept = *input, reduced = *input;
  for (int axis = 0; axis < input->rank; axis++) {
    onnx_type *without = axes.has[axis] ? &kept : &reduced;
    without->extent[axis] = 1;
  }
  int64_t count = onnx_count(&reduced), outer[SHAPE_MAX_RANK] = {0}, to = 0;
  do {
    number total = identity_of(which);
    int64_t inner[SHAPE_MAX_RANK] = {0};
    for (int64_t i = 0; i < count; i++, fold_next_index(&reduced, inner)) {
      int64_t from = fold_broadcast_offset(input, input->rank, outer) +
                     fold_broadcast_offset(input, input->rank, inner);
      total = i ? apply(call, which, total, load(call, 0, from)) : load(call, 0, from);
    }
    store(result, to++, total);
  } while (fold_next_index(&kept, outer));
  return true;
}

// An exclusive sum leaves out each element itself.
bool fold_cumulative_sum(onnx_call *call, const fold_result *result) {
  const onnx_type *type = result->type;
  int64_t given = type->rank;
  int axis;
  if (!call_integer(call, NULL, 1, &given) || !call_axis(call, given, type->rank, &axis))
    return false;
  bool is_exclusive = node_integer(call->node, "exclusive", 0) != 0;
  bool is_reversed = node_integer(call->node, "reverse", 0) != 0;
  int64_t extent = type->extent[axis], stride = onnx_count_between(type, axis + 1, type->rank);
  for (int64_t line = 0, count = onnx_count(type) / extent; line < count; line++) {
    int64_t start = line / stride * extent * stride + line % stride;
    number total = integer_number(0);
    for (int64_t i = 0; i < extent; i++) {
      int64_t at = start + (is_reversed ? extent - 1 - i : i) * stride;
      number next = apply(call, ADD, total, load(call, 0, at));
      store(result, at, is_exclusive ? total : next);
      total = next;
    }
  }
  return true;
}
