// The operators that TFLite and ONNX share. Building them here gives both formats the same names,
// axes and fields, which docs/operators.md lists.
//
// Operands come with their axes in the operator's order, so a format with another order transposes
// them first and the result afterwards. `result` is the output's form, and the output is returned.
// Quantisation fields are added for whichever of the forms are quantised. Extents that do not
// agree are a failure.
#ifndef SHAPEC_NETWORK_OPERATORS_H
#define SHAPEC_NETWORK_OPERATORS_H

#include "network/network.h"

// A fused activation, as the real numbers between which it keeps the result. {0} keeps all.
typedef struct net_clamp {
  bool has_min, has_max;
  double min, max;
} net_clamp;

// How a filter or a pool moves along one axis.
typedef struct net_window {
  int64_t length; // of a pool; a filter has its own
  int64_t stride, dilation, pad_before, pad_after;
} net_window;

typedef struct net_convolution {
  const net_tensor *input;  // [n, h, w, c]
  const net_tensor *filter; // [out, h, w, in], where `in` is c / groups
  const net_tensor *bias;   // [out], or NULL for zeros
  net_window h, w;
  net_clamp clamp;
  net_form result; // [n, h, w, out]
} net_convolution;

const net_tensor *net_conv_2d(network *net, const net_convolution *convolution);
// Its filter is [h, w, out], where `out` is a multiple of c.
const net_tensor *net_depthwise_conv_2d(network *net, const net_convolution *convolution);
// Padding is what is cut from the result.
const net_tensor *net_transpose_conv(network *net, const net_convolution *convolution);

typedef struct net_product {
  const net_tensor *input;  // reshaped to [n, c] here
  const net_tensor *filter; // [out, in]
  const net_tensor *bias;   // [out], or NULL for zeros
  net_clamp clamp;
  net_form result; // any extents that have n * out elements
} net_product;

const net_tensor *net_fully_connected(network *net, const net_product *product);

// NumPy's matmul, for operands of rank 2 or more. It is `fully_connected` if `other` is a constant
// matrix, and otherwise `batch_matmul`.
const net_tensor *net_matmul(network *net, const net_tensor *input, const net_tensor *other,
                             const net_form *result);

typedef struct net_pooling {
  const char *kind;        // "average_pool_2d", "max_pool_2d" or "l2_pool_2d"
  const net_tensor *input; // [n, h, w, c]
  net_window h, w;
  bool counts_padding; // an average divides by the padding under the window too
  net_clamp clamp;
  net_form result;
} net_pooling;

const net_tensor *net_pool_2d(network *net, const net_pooling *pooling);

// An operator of one operand that works element by element, such as "relu", "logistic", "tanh",
// "leaky_relu", "exp", "cast", "quantize" or "dequantize". The operator is returned, so that
// options such as `alpha` can be added; net_result gives its output.
net_operator *net_unary(network *net, const char *kind, const net_tensor *input,
                        const net_form *result);
// The operator "clip", or "relu" if that is what the clamp does.
const net_tensor *net_clip(network *net, const net_tensor *input, net_clamp clamp,
                           const net_form *result);
// Its slope below 0 is `alpha`.
const net_tensor *net_leaky_relu(network *net, const net_tensor *input, double alpha,
                                 const net_form *result);

// One of two operands, which are broadcast by NumPy's rule: "add", "sub", "mul", "div", "pow",
// "maximum", "minimum", "prelu", "equal", "less", "logical_and" and so on. If their order does not
// matter, a constant or broadcast one becomes `other`.
const net_tensor *net_binary(network *net, const char *kind, const net_tensor *input,
                             const net_tensor *other, net_clamp clamp, const net_form *result);
// `input` where the condition holds, and `other` elsewhere.
const net_tensor *net_select(network *net, const net_tensor *condition, const net_tensor *input,
                             const net_tensor *other, const net_form *result);

// Adds an operand that is taken element by element, and is broadcast to the result's extents. With
// net_add_run_output it makes any other operator that can work in every dense layout.
net_field *net_add_run(net_operator *op, const char *name, const net_tensor *tensor,
                       const net_form *result);
net_field *net_add_run_output(net_operator *op, const net_form *result);

// "softmax" or "log_softmax" of `beta * input`, along one axis.
const net_tensor *net_softmax(network *net, const char *kind, const net_tensor *input, int axis,
                              double beta, const net_form *result);

// "mean", "sum", "reduce_max", "reduce_min", "reduce_prod", "arg_max", "arg_min" and so on, over
// the axes for which `is_reduced` is true. `result` may keep or drop those.
const net_tensor *net_reduce(network *net, const char *kind, const net_tensor *input,
                             const bool *is_reduced, const net_form *result);

typedef struct net_resizing {
  const char *kind;                       // "resize_bilinear" or "resize_nearest_neighbor"
  const net_tensor *input;                // [n, h, w, c]
  bool align_corners, half_pixel_centers; // as TFLite means them
  net_form result;
} net_resizing;

const net_tensor *net_resize(network *net, const net_resizing *resizing);

// Any other node: an operator named after it in snake case, with `input_0`..., `output_0`... and
// its attributes, in snake case too. It defines the node's outputs.
net_operator *net_generic(network *net, const graph_node *node);

// An identifier in snake case, such as signal_rfft for SignalRfft.
const char *net_snake_case(pool *memory, const char *words);

// The tensor of the field `output`, or NULL after a failure.
const net_tensor *net_result(const net_operator *op);

// Adds NAME_scale and NAME_zero_point if the form is quantised.
void net_add_quantisation(net_operator *op, const char *name, const net_form *form);
// Adds that of each tensor inside a TFLite operator, as intermediate_0 and so on.
void net_add_intermediates(net_operator *op, const graph_node *node);

#endif
