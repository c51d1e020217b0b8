// The table of operators. A row holds for every opset: where an operator has changed, its rule
// reads whichever of the old and the new options the node has.
#include "graph/onnx/operators.h"

#include <string.h>

static bool rule_control_flow(onnx_call *call) {
  return call_fail(call, "gives a shape that depends on control flow");
}

static bool rule_no_tensor(onnx_call *call) {
  return call_fail(call, "works on sequences, maps or optional values");
}

static const onnx_operator standard[] = {
    // Element by element.
    {"Abs Ceil Cos Exp Floor Log Neg Not Reciprocal Relu Round Sign Sin Sqrt", 1, rule_same,
     fold_unary},
    {"Acos Acosh Asin Asinh Atan Atanh BitwiseNot Celu Cosh Elu Erf Gelu HardSigmoid HardSwish "
     "LeakyRelu Mish Selu Shrink Sigmoid Sinh Softplus Softsign Swish Tan Tanh ThresholdedRelu",
     1, rule_same, NULL},
    {"Clip", 1, rule_same, fold_clip},
    {"IsInf IsNaN", 1, rule_test, NULL},
    {"Add And Div Mod Mul Or Pow Sub Xor", 2, rule_broadcast, fold_binary},
    {"Max Min Sum", 1, rule_broadcast, fold_binary},
    {"BitShift BitwiseAnd BitwiseOr BitwiseXor PRelu", 2, rule_broadcast, NULL},
    {"Mean", 1, rule_broadcast, NULL},
    {"Equal Greater GreaterOrEqual Less LessOrEqual", 2, rule_compare, fold_binary},
    {"Where", 3, rule_where, fold_where},
    {"Cast", 1, rule_cast, fold_cast},
    {"CastLike", 2, rule_cast_like, fold_cast},
    {"BitCast", 1, rule_cast, NULL},
    {"Dropout", 1, rule_dropout, NULL},

    // Row by row.
    {"CumProd GroupNormalization Hardmax InstanceNormalization LogSoftmax LpNormalization "
     "LRN MeanVarianceNormalization ReverseSequence RMSNormalization RotaryEmbedding "
     "SimplifiedLayerNormalization Softmax",
     1, rule_same, NULL},
    {"CumSum", 2, rule_same, fold_cumulative_sum},
    {"BatchNormalization", 5, rule_batch_normalization, NULL},
    {"LayerNormalization", 2, rule_layer_normalization, NULL},
    {"ReduceMax ReduceMin ReduceProd ReduceSum", 1, rule_reduce, fold_reduce},
    {"ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMean ReduceSumSquare", 1, rule_reduce,
     NULL},
    {"ArgMax ArgMin", 1, rule_arg_reduce, NULL},
    {"TopK", 1, rule_top_k, NULL},
    {"NegativeLogLikelihoodLoss SoftmaxCrossEntropyLoss", 2, rule_loss, NULL},

    // Moving elements.
    {"Identity", 1, rule_same, fold_copy},
    {"Reshape", 1, rule_reshape, fold_copy},
    {"Flatten", 1, rule_flatten, fold_copy},
    {"Squeeze", 1, rule_squeeze, fold_copy},
    {"Unsqueeze", 1, rule_unsqueeze, fold_copy},
    {"Transpose", 1, rule_transpose, fold_transpose},
    {"Concat", 1, rule_concat, fold_concat},
    {"Split", 1, rule_split, fold_split},
    {"Slice", 1, rule_slice, fold_slice},
    {"Pad", 1, rule_pad, fold_pad},
    {"CenterCropPad", 2, rule_center_crop_pad, NULL},
    {"Expand", 2, rule_expand, fold_expand},
    {"Tile", 2, rule_tile, fold_tile},
    {"Gather", 2, rule_gather, fold_gather},
    {"GatherElements", 2, rule_gather_elements, fold_gather_elements},
    {"GatherND", 2, rule_gather_nd, fold_gather_nd},
    {"ScatterND", 3, rule_same, fold_scatter_nd},
    {"Scatter ScatterElements TensorScatter", 2, rule_same, NULL},
    {"Trilu", 1, rule_same, fold_triangle},
    {"DepthToSpace", 1, rule_depth_to_space, NULL},
    {"SpaceToDepth", 1, rule_space_to_depth, NULL},

    // Made from a few numbers.
    {"Shape", 1, rule_shape, fold_shape},
    {"Size", 1, rule_size, fold_size},
    {"ConstantOfShape", 1, rule_constant_of_shape, fold_constant_of_shape},
    {"Range", 3, rule_range, fold_range},
    {"NonZero", 1, rule_non_zero, fold_non_zero},
    {"OneHot", 3, rule_one_hot, NULL},
    {"Bernoulli EyeLike RandomNormalLike RandomUniformLike", 1, rule_like, NULL},
    {"RandomNormal RandomUniform", 0, rule_random, NULL},
    {"Multinomial", 1, rule_multinomial, NULL},
    {"BlackmanWindow HammingWindow HannWindow", 1, rule_signal_window, NULL},
    {"MelWeightMatrix", 2, rule_mel_weight_matrix, NULL},

    // Windows.
    {"Conv DeformConv", 2, rule_conv, NULL},
    {"ConvTranspose", 2, rule_conv_transpose, NULL},
    {"AveragePool LpPool MaxPool", 1, rule_pool, NULL},
    {"GlobalAveragePool GlobalLpPool GlobalMaxPool", 1, rule_global_pool, NULL},
    {"MaxUnpool", 2, rule_max_unpool, NULL},
    {"Resize Upsample", 1, rule_resize, NULL},
    {"GridSample", 2, rule_grid_sample, NULL},
    {"AffineGrid", 2, rule_affine_grid, NULL},
    {"RoiAlign", 2, rule_roi_align, NULL},
    {"MaxRoiPool", 2, rule_max_roi_pool, NULL},
    {"Col2Im", 3, rule_col_to_im, NULL},
    {"DFT", 1, rule_dft, NULL},
    {"STFT", 2, rule_stft, NULL},

    // Products.
    {"MatMul", 2, rule_matmul, NULL},
    {"Gemm", 2, rule_gemm, NULL},
    {"Einsum", 1, rule_einsum, NULL},
    {"Det", 1, rule_det, NULL},
    {"GRU LSTM RNN", 3, rule_recurrent, NULL},
    {"Attention", 3, rule_attention, NULL},

    // Quantised.
    {"QuantizeLinear", 2, rule_quantize, fold_quantize},
    {"DequantizeLinear", 2, rule_dequantize, fold_dequantize},
    {"DynamicQuantizeLinear", 1, rule_dynamic_quantize, NULL},
    {"ConvInteger", 2, rule_conv_integer, NULL},
    {"MatMulInteger", 2, rule_matmul_integer, NULL},
    {"QLinearConv", 8, rule_qlinear_conv, NULL},
    {"QLinearMatMul", 8, rule_qlinear_matmul, NULL},

    // No shape follows from the inputs' shapes.
    {"Compress ImageDecoder NonMaxSuppression StringNormalizer StringSplit Unique", 0,
     call_depends_on_data, NULL},
    {"If Loop Scan SequenceMap", 0, rule_control_flow, NULL},
    {"ConcatFromSequence Optional OptionalGetElement OptionalHasElement SequenceAt "
     "SequenceConstruct SequenceEmpty SequenceErase SequenceInsert SequenceLength SplitToSequence",
     0, rule_no_tensor, NULL},
};

// What onnxruntime's quantiser and optimiser write.
static const onnx_operator microsoft[] = {
    {"QuantizeLinear", 2, rule_quantize, fold_quantize},
    {"DequantizeLinear", 2, rule_dequantize, fold_dequantize},
    {"QLinearLeakyRelu QLinearSigmoid QLinearSoftmax", 2, rule_same, NULL},
    {"QLinearAdd QLinearMul", 2, rule_qlinear_binary, NULL},
    {"QLinearWhere", 5, rule_qlinear_where, NULL},
    {"QLinearConcat", 3, rule_qlinear_concat, NULL},
    {"QLinearReduceMean", 2, rule_reduce, NULL},
    {"QLinearAveragePool", 2, rule_pool, NULL},
    {"QLinearGlobalAveragePool", 2, rule_global_pool, NULL},
    {"QLinearConv", 8, rule_qlinear_conv, NULL},
    {"QGemm", 4, rule_qgemm, NULL},
    {"DynamicQuantizeMatMul MatMulIntegerToFloat", 3, rule_matmul_to_float, NULL},
    {"DynamicQuantizeLSTM", 3, rule_recurrent, NULL},
    {"MatMulNBits", 2, rule_matmul_n_bits, NULL},
    {"FusedConv", 2, rule_conv, NULL},
    {"FusedGemm", 2, rule_gemm, NULL},
    {"BiasGelu FastGelu Gelu QuickGelu SkipLayerNormalization SkipSimplifiedLayerNormalization", 1,
     rule_same, NULL},
};

static const onnx_operator classic[] = {
    {"Binarizer Imputer", 1, rule_same, NULL},
    {"Normalizer Scaler", 1, rule_to_float, NULL},
    {"LinearClassifier TreeEnsembleClassifier", 1, rule_classifier, NULL},
    {"LinearRegressor SVMRegressor TreeEnsembleRegressor", 1, rule_regressor, NULL},
    {"CastMap DictVectorizer ZipMap", 0, rule_no_tensor, NULL},
};

static const onnx_operator *find_in(const onnx_operator *table, size_t count, const char *kind) {
  for (size_t i = 0; i < count; i++)
    if (kind_is_among(kind, table[i].kinds)) return &table[i];
  return NULL;
}

const onnx_operator *onnx_find_operator(const graph_node *node) {
  if (!node->domain) return find_in(standard, COUNT_OF(standard), node->kind);
  if (strcmp(node->domain, "com.microsoft") == 0)
    return find_in(microsoft, COUNT_OF(microsoft), node->kind);
  if (strcmp(node->domain, "ai.onnx.ml") == 0)
    return find_in(classic, COUNT_OF(classic), node->kind);
  return NULL;
}

bool onnx_is_random(const char *kind) {
  return kind_is_among(
      kind, "Bernoulli Multinomial RandomNormal RandomNormalLike RandomUniform RandomUniformLike");
}

const char *onnx_axes_kind(const graph_node *node) {
  bool is_transposed = strcmp(node->kind, "Gemm") == 0 && node_integer(node, "transB", 0);
  return is_transposed ? "Gemm/transB" : node->kind;
}
