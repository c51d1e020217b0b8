// Names axes after the operators that use them. ONNX and TFLite each fix the axis order of their
// convolutions, pools and dense layers; an operator that works element by element passes on the
// names of its input.
#include "graph/graph.h"
#include "weights/format.h"

#include <string.h>

#define CHANNELS_FIRST "n c w|n c h w|n c d h w"
#define CHANNELS_LAST "n h w c|n d h w c"

// ONNX spells its operators like Conv and TFLite like CONV_2D, so one table serves both.
static const struct {
  const char *kinds, *activations;
  const char *filter, *biases; // the second operand, and those after it
} rules[] = {
    {"Conv", CHANNELS_FIRST, "out in w|out in h w|out in d h w", "out"},
    {"ConvInteger", CHANNELS_FIRST, "out in w|out in h w|out in d h w", NULL},
    {"ConvTranspose", CHANNELS_FIRST, "in out w|in out h w|in out d h w", "out"},
    {"AveragePool GlobalAveragePool GlobalMaxPool LpPool LRN MaxPool", CHANNELS_FIRST, NULL, NULL},
    {"BatchNormalization InstanceNormalization", CHANNELS_FIRST, "c", "c"},
    {"Gemm", NULL, "in out", "out"},
    {"MatMul MatMulInteger", NULL, "in out", NULL},
    {"Gemm/transB FULLY_CONNECTED", NULL, "out in", "out"},
    {"GRU LSTM RNN", NULL, "direction out in", NULL},
    {"CONV_2D", CHANNELS_LAST, "out h w in", "out"},
    {"CONV_3D", CHANNELS_LAST, "d h w in out", "out"},
    {"DEPTHWISE_CONV_2D", CHANNELS_LAST, "one h w c", "c"},
    {"TRANSPOSE_CONV", NULL, "out h w in", "out"},
    {"AVERAGE_POOL_2D L2_POOL_2D MAX_POOL_2D RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR",
     CHANNELS_LAST, NULL, NULL},
};

static const char keeps_axes[] =
    "Add Cast Clip Concat DequantizeLinear Div Dropout Gelu HardSigmoid HardSwish Identity "
    "LeakyRelu Mul Pad PRelu QuantizeLinear Relu Resize Sigmoid Softmax Sub Sum Tanh "
    "ADD CAST CONCATENATION DEQUANTIZE DIV GELU HARD_SWISH LEAKY_RELU LOGISTIC MUL PAD PRELU "
    "QUANTIZE RELU RELU6 SOFTMAX SUB TANH";

void axes_name(weight_file *file, tensor_form *form, const char *patterns) {
  for (const char *at = patterns; form && at && *at;) {
    const char *end = at + strcspn(at, "|");
    int rank = 1;
    for (const char *letter = at; letter < end; letter++) rank += *letter == ' ';
    for (int axis = 0; rank == form->rank && axis < rank; axis++) {
      size_t length = strcspn(at, " |");
      if (!form->axis[axis] && !form->raw) form->axis[axis] = pool_copy(&file->memory, at, length);
      at += length + 1;
    }
    at = *end ? end + 1 : end;
  }
}

void axes_name_operands(weight_file *file, const char *kind, const operand_forms *forms) {
  tensor_form *input = forms->input, *output = forms->output;
  for (size_t i = 0; i < COUNT_OF(rules); i++) {
    if (!kind_is_among(kind, rules[i].kinds)) continue;
    axes_name(file, input, rules[i].activations);
    for (size_t place = 1; place < COUNT_OF(forms->weights); place++)
      axes_name(file, forms->weights[place], place == 1 ? rules[i].filter : rules[i].biases);
    axes_name(file, output, rules[i].activations);
  }
  if (!input || !output || input->rank != output->rank || !kind_is_among(kind, keeps_axes)) return;
  for (int axis = 0; axis < output->rank; axis++)
    if (!output->axis[axis] && !input->raw) output->axis[axis] = input->axis[axis];
}
