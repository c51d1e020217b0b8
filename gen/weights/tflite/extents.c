// Where a tensor's `shape_signature` has -1, its `shape` has a 1 that only stands in for the true
// extent, which TFLite works out when it loads the model. For an input that 1 is what the model
// starts with, and it usually stays true all the way, as a batch does. It is false after an
// operator such as WHERE, whose result depends on the data, or after a reshape to [-1, 64] that
// gives 49 rows. So each open extent of a result is worked out here, or else marked as unknown.
#include "graph/constant.h"
#include "weights/tflite/reading.h"

#include <string.h>

typedef struct open_result {
  const tflite_subgraph *subgraph;
  const graph_node *node;
  flat_vector inputs;
  tensor_form *form;
  const bool *is_open;
  bool are_inputs_single; // every open extent of the node's inputs is 1
  int most_open_axes;     // that one input has
} open_result;

// Sets the result's open extents, which start as 1. False if they cannot be known.
typedef bool extent_rule(const open_result *result);

#define LARGEST_EXTENT INT32_MAX

static const tensor_form *input_form(const open_result *result, size_t place) {
  static const tensor_form none = {0};
  const graph_value *value = node_input(result->node, place);
  return value ? &value->form : &none;
}

static const int64_t *input_integers(const open_result *result, size_t place, int64_t count) {
  const tflite_tensor *tensor = tflite_find_tensor(result->subgraph, result->inputs, place);
  return tflite_known_integers(result->subgraph, tensor, count);
}

static void set_extent(const open_result *result, int axis, int64_t extent) {
  if (result->is_open[axis]) result->form->extent[axis] = extent;
}

static int count_open_axes(const bool *is_open) {
  int count = 0;
  for (int axis = 0; axis < SHAPE_MAX_RANK; axis++) count += is_open[axis];
  return count;
}

static bool is_plausible(const tensor_form *form) {
  double count = 1;
  for (int axis = 0; axis < form->rank; axis++) {
    if (form->extent[axis] < 0 || form->extent[axis] > LARGEST_EXTENT) return false;
    if (form->extent[axis]) count *= (double)form->extent[axis];
  }
  return count < 0x1p56;
}

// Gives the result this many elements, if that decides its extents.
static bool solve_for_count(const open_result *result, int64_t count) {
  int64_t stated = form_count(result->form);
  if (stated == count) return true;
  if (count_open_axes(result->is_open) != 1 || stated == 0 || count % stated) return false;
  for (int axis = 0; axis < result->form->rank; axis++) set_extent(result, axis, count / stated);
  return true;
}

static bool keep_count(const open_result *result) {
  return solve_for_count(result, form_count(input_form(result, 0)));
}

// The operand gives the extents, of which one may be -1 for all that is left.
static bool reshape(const open_result *result) {
  const int64_t *extents = input_integers(result, 1, result->form->rank);
  if (!extents) return keep_count(result);
  bool is_left[SHAPE_MAX_RANK] = {0};
  for (int axis = 0; axis < result->form->rank; axis++) {
    if (extents[axis] >= 0)
      set_extent(result, axis, extents[axis]);
    else
      is_left[axis] = result->is_open[axis];
  }
  open_result rest = *result;
  rest.is_open = is_left;
  return is_plausible(result->form) && keep_count(&rest);
}

static bool take_given_shape(const open_result *result) {
  size_t place = strcmp(result->node->kind, "BROADCAST_TO") == 0 ? 1 : 0;
  const int64_t *extents = input_integers(result, place, result->form->rank);
  for (int axis = 0; extents && axis < result->form->rank; axis++)
    set_extent(result, axis, extents[axis]);
  return extents != NULL;
}

static bool multiply_rows(const open_result *result) {
  const tensor_form *filter = input_form(result, 1);
  if (filter->rank != 2 || filter->extent[1] == 0) return false;
  int64_t rows = form_count(input_form(result, 0)) / filter->extent[1];
  if (rows > LARGEST_EXTENT || filter->extent[0] > LARGEST_EXTENT) return false;
  return solve_for_count(result, rows * filter->extent[0]);
}

static bool broadcast(const open_result *result) {
  for (size_t place = 0; place < result->node->inputs.count; place++) {
    const tensor_form *input = input_form(result, place);
    int added = result->form->rank - input->rank;
    if (added < 0) return false;
    for (int axis = 0; axis < input->rank; axis++)
      if (input->extent[axis] != 1) set_extent(result, added + axis, input->extent[axis]);
  }
  return true;
}

// The last two axes are a matrix, and the others are broadcast.
static bool multiply_matrices(const open_result *result) {
  const tensor_form *left = input_form(result, 0), *right = input_form(result, 1);
  if (left->rank < 2 || right->rank < 2 || !broadcast(result)) return false;
  int row_axis = left->rank - (node_integer(result->node, "adj_x", 0) ? 1 : 2);
  int column_axis = right->rank - (node_integer(result->node, "adj_y", 0) ? 2 : 1);
  set_extent(result, result->form->rank - 2, left->extent[row_axis]);
  set_extent(result, result->form->rank - 1, right->extent[column_axis]);
  return true;
}

static bool transpose(const open_result *result) {
  const tensor_form *input = input_form(result, 0);
  const int64_t *axes = input_integers(result, 1, result->form->rank);
  for (int axis = 0; axes && axis < result->form->rank; axis++) {
    if (axes[axis] < 0 || axes[axis] >= input->rank) return false;
    set_extent(result, axis, input->extent[axes[axis]]);
  }
  return axes != NULL;
}

static bool concatenate(const open_result *result) {
  int rank = result->form->rank;
  int64_t joined = node_integer(result->node, "axis", 0), total = 0;
  if (joined < 0) joined += rank;
  if (joined < 0 || joined >= rank || !broadcast(result)) return false;
  for (size_t place = 0; place < result->node->inputs.count && total <= LARGEST_EXTENT; place++)
    total += input_form(result, place)->extent[joined];
  set_extent(result, (int)joined, total);
  return true;
}

static bool pad(const open_result *result) {
  const tensor_form *input = input_form(result, 0);
  const int64_t *amounts = input_integers(result, 1, 2 * (int64_t)input->rank);
  for (int axis = 0; amounts && axis < input->rank; axis++, amounts += 2)
    set_extent(result, axis, input->extent[axis] + amounts[0] + amounts[1]);
  return amounts != NULL;
}

// Sets the batch, if no other extent is open.
static bool set_batch(const open_result *result, int64_t batch) {
  for (int axis = 1; axis < result->form->rank; axis++)
    if (result->is_open[axis]) return false;
  set_extent(result, 0, batch);
  return true;
}

static bool keep_batch(const open_result *result) {
  bool comes_last = strcmp(result->node->kind, "TRANSPOSE_CONV") == 0;
  const tensor_form *input = input_form(result, comes_last ? 2 : 0);
  return input->rank > 0 && set_batch(result, input->extent[0]);
}

static bool change_batch(const open_result *result) {
  const tensor_form *input = input_form(result, 0);
  int64_t count = input->rank - 2, size = 1;
  const int64_t *blocks = count > 0 ? input_integers(result, 1, count) : NULL;
  if (!blocks || input->extent[0] > LARGEST_EXTENT) return false;
  for (int64_t i = 0; i < count; i++) {
    size *= blocks[i];
    if (size < 1 || size > LARGEST_EXTENT) return false;
  }
  bool grows = strcmp(result->node->kind, "SPACE_TO_BATCH_ND") == 0;
  return set_batch(result, grows ? input->extent[0] * size : input->extent[0] / size);
}

// For an operator whose open extents can only be copies of its inputs' open extents.
static bool stay_single(const open_result *result) {
  return count_open_axes(result->is_open) <= result->most_open_axes && result->are_inputs_single;
}

// Nothing is known of a custom operator, but that a batch which goes in usually comes out. The
// exceptions are TensorFlow's own operators whose first axis counts what they find.
static bool pass_batch_on(const open_result *result) {
  static const char searches[] =
      "FlexDynamicPartition FlexListDiff FlexNonMaxSuppressionV3 FlexNonMaxSuppressionV4 "
      "FlexNonMaxSuppressionV5 FlexRange FlexUnique FlexUniqueV2 FlexUniqueWithCounts FlexWhere";
  return !kind_is_among(result->node->kind, searches) && stay_single(result) &&
         set_batch(result, 1);
}

// A slice with bounds that are computed may still be whole.
static bool slice(const open_result *result) {
  bool has_constant_bounds = true;
  for (size_t place = 1; place < result->node->inputs.count; place++)
    if (!constant_is_known(node_input(result->node, place))) has_constant_bounds = false;
  if (has_constant_bounds) return stay_single(result);
  return form_count(result->form) == form_count(input_form(result, 0));
}

static bool tile(const open_result *result) {
  const tensor_form *input = input_form(result, 0);
  const int64_t *repeats = input_integers(result, 1, input->rank);
  for (int axis = 0; repeats && axis < input->rank; axis++) {
    if (input->extent[axis] > LARGEST_EXTENT) return false;
    set_extent(result, axis, input->extent[axis] * repeats[axis]);
  }
  return repeats != NULL;
}

static bool never_known(const open_result *result) {
  (void)result;
  return false;
}

#define ELEMENTWISE                                                                                \
  "ABS ADD ADD_N CAST CEIL COS DEQUANTIZE DIV ELU EQUAL EXP FLOOR FLOOR_DIV FLOOR_MOD GELU "       \
  "GREATER GREATER_EQUAL HARD_SWISH L2_NORMALIZATION LEAKY_RELU LESS LESS_EQUAL LOG LOGICAL_AND "  \
  "LOGICAL_NOT LOGICAL_OR LOGISTIC LOG_SOFTMAX MAXIMUM MINIMUM MUL NEG NOT_EQUAL POW PRELU "       \
  "QUANTIZE RELU RELU6 RELU_0_TO_1 RELU_N1_TO_1 ROUND RSQRT SELECT_V2 SIGN SIN SOFTMAX SQRT "      \
  "SQUARE SQUARED_DIFFERENCE SUB TANH ZEROS_LIKE"

static const struct {
  const char *kinds;
  extent_rule *rule;
} rules[] = {
    {ELEMENTWISE, broadcast},
    {"EXPAND_DIMS SQUEEZE", keep_count},
    {"RESHAPE", reshape},
    {"BROADCAST_TO FILL RANDOM_STANDARD_NORMAL RANDOM_UNIFORM", take_given_shape},
    {"BATCH_MATMUL", multiply_matrices},
    {"FULLY_CONNECTED", multiply_rows},
    {"TRANSPOSE", transpose},
    {"CONCATENATION", concatenate},
    {"MIRROR_PAD PAD PADV2", pad},
    {"AVERAGE_POOL_2D CONV_2D CONV_3D DEPTHWISE_CONV_2D DEPTH_TO_SPACE L2_POOL_2D MAX_POOL_2D "
     "RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR SPACE_TO_DEPTH TRANSPOSE_CONV",
     keep_batch},
    {"BATCH_TO_SPACE_ND SPACE_TO_BATCH_ND", change_batch},
    {"SLICE STRIDED_SLICE", slice},
    {"TILE", tile},
    {"BUCKETIZE CONV_3D_TRANSPOSE EMBEDDING_LOOKUP_SPARSE IF MULTINOMIAL NON_MAX_SUPPRESSION_V4 "
     "NON_MAX_SUPPRESSION_V5 RANGE READ_VARIABLE SCATTER_ND SEGMENT_SUM SPARSE_TO_DENSE UNIQUE "
     "UNSORTED_SEGMENT_MAX UNSORTED_SEGMENT_MIN UNSORTED_SEGMENT_PROD UNSORTED_SEGMENT_SUM WHERE",
     never_known},
};

static extent_rule *find_rule(const graph_node *node) {
  if (node->domain) return pass_batch_on;
  for (size_t i = 0; i < COUNT_OF(rules); i++)
    if (kind_is_among(node->kind, rules[i].kinds)) return rules[i].rule;
  return stay_single;
}

// False if an input's own size is unknown.
static bool examine_inputs(open_result *result) {
  result->are_inputs_single = true;
  for (size_t place = 0; place < result->inputs.count; place++) {
    const tflite_tensor *tensor = tflite_find_tensor(result->subgraph, result->inputs, place);
    if (!tensor || tensor->is_sizeless) continue;
    if (!value_is_fixed(tensor->value)) return false;
    int open_axes = count_open_axes(tensor->is_open);
    if (open_axes > result->most_open_axes) result->most_open_axes = open_axes;
    for (int axis = 0; axis < tensor->value->form.rank; axis++)
      if (tensor->is_open[axis] && tensor->value->form.extent[axis] != 1)
        result->are_inputs_single = false;
  }
  return true;
}

// Files that never say `has_rank` write a scalar and a tensor of unknown rank alike. The operator
// may still tell them apart.
static bool can_be_scalar(const graph_node *node) {
  if (node->domain) return strcmp(node->kind, "TFLite_Detection_PostProcess") != 0;
  extent_rule *rule = find_rule(node);
  if (rule == keep_batch || rule == change_batch || rule == multiply_rows) return false;
  if (strcmp(node->kind, "WHERE") == 0) return false;
  for (size_t i = 0; rule == broadcast && i < node->inputs.count; i++) {
    const graph_value *input = node->inputs.items[i];
    if (input && (input->problem || input->form.rank > 0)) return false;
  }
  return true;
}

// A converter that knows a better extent than 1 has written it.
static bool has_stand_in(const tflite_tensor *tensor) {
  bool has_any = false;
  for (int axis = 0; axis < tensor->value->form.rank; axis++) {
    if (!tensor->is_open[axis]) continue;
    if (tensor->value->form.extent[axis] != 1 && !tensor->value->form.raw) return false;
    has_any = true;
  }
  return has_any;
}

static void mark_unknown(const open_result *result, graph_value *value) {
  for (int axis = 0; axis < value->form.rank; axis++)
    if (result->is_open[axis] || value->form.raw) value->form.extent[axis] = EXTENT_UNKNOWN;
  value->is_resizable = false;
  value->why_open = pool_format(&result->subgraph->model->file->memory,
                                "has an extent that is known only once its %s has run",
                                result->node->domain ? "custom operator" : result->node->kind);
}

void tflite_settle_extents(const tflite_subgraph *subgraph, const graph_node *node,
                           flat_vector inputs, flat_vector outputs) {
  open_result result = {.subgraph = subgraph, .node = node, .inputs = inputs};
  bool are_inputs_known = examine_inputs(&result);
  bool may_be_scalar = !subgraph->states_ranks && can_be_scalar(node);
  extent_rule *rule = find_rule(node);
  bool is_worked_out = rule != stay_single && rule != pass_batch_on && rule != slice;
  tflite_tensor *first = tflite_find_tensor(subgraph, outputs, 0);
  if (first && !first->value->is_constant)
    first->integers = tflite_work_out_integers(subgraph, node, inputs, first);
  for (size_t place = 0; place < outputs.count; place++) {
    const tflite_tensor *tensor = tflite_find_tensor(subgraph, outputs, place);
    if (!tensor || tensor->value->is_constant || !value_is_fixed(tensor->value)) continue;
    graph_value *value = tensor->value;
    if (tensor->lacks_rank && !may_be_scalar) value->problem = "has no shape in the file";
    if (value->problem || !has_stand_in(tensor)) continue;

    tensor_form form = value->form;
    result.form = &form;
    result.is_open = tensor->is_open;
    bool is_known = are_inputs_known && (place == 0 || !is_worked_out);
    if (is_known) is_known = form.raw ? stay_single(&result) : rule(&result);
    if (is_known && is_plausible(&form))
      value->form = form;
    else
      mark_unknown(&result, value);
  }
}
