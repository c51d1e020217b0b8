// The rules that give a node's results their types and shapes. operators.c says which operator has
// which.
//
// A rule is run only if the node has as many inputs as that table asks, and all its inputs have
// fixed shapes. It may leave a result with a negative extent, which then counts as a misfit.
#ifndef SHAPEC_GRAPH_ONNX_RULES_H
#define SHAPEC_GRAPH_ONNX_RULES_H

#include "graph/onnx/call.h"

typedef bool onnx_rule(onnx_call *call);

// rules_elements.c: each element of the result comes from those at its own place, or from a row.
onnx_rule rule_same, rule_test, rule_broadcast, rule_compare, rule_where, rule_cast, rule_cast_like,
    rule_like, rule_dropout, rule_quantize, rule_dequantize, rule_dynamic_quantize,
    rule_qlinear_binary, rule_qlinear_where, rule_batch_normalization, rule_layer_normalization,
    rule_reduce, rule_arg_reduce, rule_top_k, rule_loss;

// rules_moves.c: the result has the input's elements, in other places.
onnx_rule rule_reshape, rule_flatten, rule_squeeze, rule_unsqueeze, rule_transpose, rule_concat,
    rule_qlinear_concat, rule_split, rule_slice, rule_pad, rule_center_crop_pad, rule_expand,
    rule_tile, rule_gather, rule_gather_elements, rule_gather_nd, rule_depth_to_space,
    rule_space_to_depth;

// rules_sources.c: the result is made from a few numbers.
onnx_rule rule_shape, rule_size, rule_constant_of_shape, rule_range, rule_random, rule_multinomial,
    rule_one_hot, rule_non_zero, rule_signal_window, rule_mel_weight_matrix;

// rules_windows.c: a window moves over an image or a signal.
onnx_rule rule_conv, rule_conv_integer, rule_qlinear_conv, rule_conv_transpose, rule_pool,
    rule_global_pool, rule_max_unpool, rule_resize, rule_grid_sample, rule_affine_grid,
    rule_roi_align, rule_max_roi_pool, rule_col_to_im, rule_dft, rule_stft;

// rules_products.c: matrices are multiplied.
onnx_rule rule_matmul, rule_matmul_integer, rule_matmul_to_float, rule_qlinear_matmul,
    rule_matmul_n_bits, rule_gemm, rule_qgemm, rule_einsum, rule_det, rule_recurrent,
    rule_attention;

// rules_classic.c: classifiers and regressors of the domain ai.onnx.ml.
onnx_rule rule_to_float, rule_classifier, rule_regressor;

#endif
