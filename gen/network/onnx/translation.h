// What the translators of ONNX's operators share. translate.c says which operator has which.
//
// A translator makes the operators for one node and defines the node's outputs. It may give up at
// any point before it has defined one, by returning false or by failing. What it has made is then
// dropped, and the node becomes an operator under its own name. So a translator handles exactly the
// cases that mean what the shared operator means, and no model is refused for the others.
#ifndef SHAPEC_NETWORK_ONNX_TRANSLATION_H
#define SHAPEC_NETWORK_ONNX_TRANSLATION_H

#include "graph/onnx/geometry.h"
#include "network/moves.h"
#include "network/operators.h"

// The node's rule has succeeded, so its operands fit each other. Their types are the language's.
typedef struct translation {
  network *net;
  onnx_call *call;
  const graph_node *node;
  const char *name; // of the operator that the table gives for the node
  bool is_qlinear;  // each operand is followed by its scale and its zero point
  net_form result;  // of the first output, if the node has it
} translation;

typedef bool translator(translation *from);

// operands.c

// In ONNX a scale belongs to the node that uses an integer tensor, and not to the tensor. So this
// gives the input at a place with no quantisation, whatever wrote it. NULL if it is not given.
const net_tensor *plain_input(const translation *from, size_t place);
// The scales at a place and the zero points after them. Several scales run along `axis`.
net_quantisation read_scales(const translation *from, size_t place, int axis);
// The input at a place, quantised by the two inputs after it.
const net_tensor *quantised_input(const translation *from, size_t place, int axis);
// The first operand or the second, for a plain node and its QLinear form alike.
const net_tensor *first_operand(const translation *from);
const net_tensor *second_operand(const translation *from, int scale_axis);

// Whether a node reads the value, which may be NULL, or it is an output of the model.
bool is_needed(const graph_value *value);
// Defines the first output. False if the tensor is NULL.
bool define_result(const translation *from, const net_tensor *tensor);

// Brings a tensor of [n, c, ...], or of [n, ..., c] if the node has `channels_last`, to the axes
// [n, h, w, c]. With one axis to move along, h is 1. With more than two, h has all but the last.
const net_tensor *to_map(const translation *from, const net_tensor *tensor);
// The result's form in those axes.
net_form map_result(const translation *from);
// Defines the first output from a tensor of that form.
bool define_map(const translation *from, const net_tensor *map);

// constants.c

// The constant times a number. It must have a floating-point type.
const net_tensor *scaled_constant(network *net, const net_tensor *constant, double factor);

// What BatchNormalization multiplies by and then adds, as two constants of that form.
typedef struct channel_line {
  const net_tensor *scale, *bias;
} channel_line;

channel_line normalization_line(const translation *from, const net_form *form);

// layers.c
translator translate_conv, translate_conv_transpose, translate_pool, translate_global_pool,
    translate_gemm, translate_matmul;

// recurrent.c and resize.c
translator translate_recurrent, translate_resize;

// elements.c
translator translate_unary, translate_relu, translate_leaky_relu, translate_clip, translate_cast,
    translate_binary, translate_where, translate_quantize, translate_dequantize;

// rows.c
translator translate_softmax, translate_reduce, translate_batch_normalization,
    translate_instance_normalization, translate_layer_normalization, translate_lrn;

// moves.c
translator translate_reshape, translate_dropout, translate_transpose, translate_slice,
    translate_split, translate_gather, translate_concat, translate_pad, translate_expand,
    translate_tile, translate_depth_to_space, translate_space_to_depth;

#endif
