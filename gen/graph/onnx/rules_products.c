// Rules for operators that multiply matrices.
#include "graph/onnx/rules.h"

#include <ctype.h>
#include <string.h>

// The axes before a matrix's two. A vector has none.
static onnx_type batch_of(const onnx_type *operand) {
  onnx_type batch = *operand;
  batch.rank = operand->rank > 2 ? operand->rank - 2 : 0;
  return batch;
}

// NumPy's matmul: a vector gives the result no axis.
static bool multiply(onnx_call *call, const onnx_type *right, onnx_code code) {
  const onnx_type *left = call_type(call, 0);
  if (!left->rank || !right->rank) return call_misfit(call);
  onnx_type *result = &call->results[0], right_batch = batch_of(right);
  if (left->extent[left->rank - 1] != right->extent[right_batch.rank]) return call_misfit(call);
  *result = batch_of(left);
  result->code = code;
  if (!call_broadcast(call, result, &right_batch)) return false;
  if (left->rank > 1) result->extent[result->rank++] = left->extent[left->rank - 2];
  if (right->rank > 1) result->extent[result->rank++] = right->extent[right->rank - 1];
  return true;
}

bool rule_matmul(onnx_call *call) {
  return multiply(call, call_type(call, 1), call_type(call, 0)->code);
}

bool rule_matmul_integer(onnx_call *call) {
  return multiply(call, call_type(call, 1), ONNX_INT32);
}

// The result has the type of the scale that follows the two operands.
bool rule_matmul_to_float(onnx_call *call) {
  return multiply(call, call_type(call, 1), call_type(call, 2)->code);
}

// The result has the type of its zero point.
bool rule_qlinear_matmul(onnx_call *call) {
  return multiply(call, call_type(call, 3), call_type(call, 7)->code);
}

// The weights are packed, so their extents are attributes.
bool rule_matmul_n_bits(onnx_call *call) {
  int64_t rows = node_integer(call->node, "K", -1), columns = node_integer(call->node, "N", -1);
  return multiply(call, &(onnx_type){.rank = 2, .extent = {rows, columns}},
                  call_type(call, 0)->code);
}

static bool multiply_transposed(onnx_call *call, const onnx_type *right, onnx_code code) {
  const onnx_type *left = call_type(call, 0);
  if (left->rank != 2 || right->rank != 2) return call_misfit(call);
  int row_axis = node_integer(call->node, "transA", 0) ? 1 : 0;
  int column_axis = node_integer(call->node, "transB", 0) ? 0 : 1;
  call->results[0] = (onnx_type){code, 2, {left->extent[row_axis], right->extent[column_axis]}};
  return left->extent[1 - row_axis] == right->extent[1 - column_axis] || call_misfit(call);
}

bool rule_gemm(onnx_call *call) {
  return multiply_transposed(call, call_type(call, 1), call_type(call, 0)->code);
}

// The result is quantised only if it has a zero point.
bool rule_qgemm(onnx_call *call) {
  const onnx_type *zero_point = call_type(call, 8);
  return multiply_transposed(call, call_type(call, 3), zero_point ? zero_point->code : ONNX_FLOAT);
}

bool rule_det(onnx_call *call) {
  call->results[0] = batch_of(call_type(call, 0));
  return call_type(call, 0)->rank >= 2 || call_misfit(call);
}

// What an equation's inputs, such as "...ij,...jk", have told.
typedef struct einsum_axes {
  int64_t extent[128]; // by letter
  int uses[128];
  onnx_type ellipsis;
} einsum_axes;

static bool is_letter(char letter) {
  return letter > 0 && isalpha((unsigned char)letter);
}

// An input's term is its `length` characters from `term` on. An extent of 1 is broadcast.
static bool read_term(onnx_call *call, einsum_axes *axes, const char *term, size_t length,
                      const onnx_type *input) {
  size_t letter_count = 0;
  for (size_t i = 0; i < length; i++) letter_count += is_letter(term[i]);
  if (!input || letter_count > (size_t)input->rank) return call_misfit(call);
  onnx_type unnamed = {0};
  int axis = 0, unnamed_count = input->rank - (int)letter_count;
  for (size_t i = 0; i < length; i++) {
    if (term[i] == '.' && unnamed_count) {
      call_append_axes(call, &unnamed, input, axis, axis + unnamed_count);
      axis += unnamed_count;
      unnamed_count = 0;
    } else if (is_letter(term[i])) {
      unsigned char letter = (unsigned char)term[i];
      if (!axes->uses[letter]++ || axes->extent[letter] == 1)
        axes->extent[letter] = input->extent[axis];
      axis++;
    }
  }
  if (axis != input->rank) return call_misfit(call);
  return call_broadcast(call, &axes->ellipsis, &unnamed);
}

// With no arrow, the result has the ellipsis, and then the letters used once, in ASCII order.
static bool write_implied(onnx_call *call, const einsum_axes *axes, onnx_type *result) {
  *result = axes->ellipsis;
  for (size_t letter = 0; letter < COUNT_OF(axes->uses); letter++)
    if (axes->uses[letter] == 1 && !call_append(call, result, axes->extent[letter])) return false;
  return true;
}

static bool write_term(onnx_call *call, const einsum_axes *axes, const char *term,
                       onnx_type *result) {
  const char *dots = strchr(term, '.');
  for (const char *at = term; *at; at++) {
    if (at == dots && !call_append_axes(call, result, &axes->ellipsis, 0, axes->ellipsis.rank))
      return false;
    if (!is_letter(*at)) continue;
    unsigned char letter = (unsigned char)*at;
    if (!axes->uses[letter]) return call_misfit(call);
    if (!call_append(call, result, axes->extent[letter])) return false;
  }
  return true;
}

bool rule_einsum(onnx_call *call) {
  const char *at = node_string(call->node, "equation", "");
  einsum_axes axes = {0};
  for (size_t place = 0; place < call->node->inputs.count; place++) {
    if (place && *at++ != ',') return call_misfit(call);
    size_t length = strcspn(at, ",-");
    if (!read_term(call, &axes, at, length, call_type(call, place))) return false;
    at += length;
  }
  if (*at == ',') return call_misfit(call);
  onnx_type *result = &call->results[0];
  if (*at ? !write_term(call, &axes, at, result) : !write_implied(call, &axes, result))
    return false;
  result->code = call_type(call, 0)->code;
  return true;
}

// RNN, GRU and LSTM give every step's state, the last state and, for LSTM, the last cell. With
// `layout` the batch comes first.
bool rule_recurrent(onnx_call *call) {
  const onnx_type *input = call_type(call, 0), *recurrence = call_type(call, 2);
  if (input->rank != 3 || recurrence->rank != 3) return call_misfit(call);
  int64_t hidden = node_integer(call->node, "hidden_size", recurrence->extent[2]);
  int64_t directions = call_has_text(call, "direction", "bidirectional") ? 2 : 1;
  int64_t outer = input->extent[0], inner = input->extent[1];
  if (node_integer(call->node, "layout", 0)) {
    call->results[0] = (onnx_type){input->code, 4, {outer, inner, directions, hidden}};
    call->results[1] = (onnx_type){input->code, 3, {outer, directions, hidden}};
  } else {
    call->results[0] = (onnx_type){input->code, 4, {outer, directions, inner, hidden}};
    call->results[1] = (onnx_type){input->code, 3, {directions, inner, hidden}};
  }
  call->results[2] = call->results[1];
  return true;
}

// As [n, heads, positions, size], which [n, positions, heads * size] is split into.
static bool split_heads(onnx_call *call, size_t place, const char *attribute, onnx_type *split) {
  const onnx_type *input = call_type(call, place);
  *split = *input;
  if (input->rank == 4) return true;
  int64_t heads = node_integer(call->node, attribute, 0);
  if (input->rank != 3 || heads <= 0 || heads > ONNX_MAX_EXTENT || input->extent[2] % heads)
    return call_misfit(call);
  *split = (onnx_type){
      input->code, 4, {input->extent[0], heads, input->extent[1], input->extent[2] / heads}};
  return true;
}

// It gives the attended values, the keys and values with those of the past, and the scores.
bool rule_attention(onnx_call *call) {
  onnx_type *results = call->results, queries;
  onnx_type *keys = &results[1], *values = &results[2], *scores = &results[3];
  if (!split_heads(call, 0, "q_num_heads", &queries) ||
      !split_heads(call, 1, "kv_num_heads", keys) || !split_heads(call, 2, "kv_num_heads", values))
    return false;
  const onnx_type *past = call_type(call, 4);
  if (past && past->rank != 4) return call_misfit(call);
  if (past) keys->extent[2] += past->extent[2];
  values->extent[2] = keys->extent[2];
  *scores = queries;
  scores->extent[3] = keys->extent[2];
  results[0] = *call_type(call, 0);
  if (results[0].rank == 4)
    results[0].extent[3] = values->extent[3];
  else
    results[0].extent[2] = queries.extent[1] * values->extent[3];
  return true;
}
