// An operator's options, as the attributes of its node. Each built-in operator has its own table of
// options, which a row below describes field by field. A custom one has a FlexBuffer.
#include "weights/tflite/flexbuffer.h"
#include "weights/tflite/reading.h"

#include <string.h>

enum {
  OPERATOR_OPTIONS = 4,
  OPERATOR_CUSTOM_OPTIONS,
  OPERATOR_LARGE_OPTIONS_OFFSET = 9,
  OPERATOR_LARGE_OPTIONS_SIZE
};

// A field is a letter, a colon and a name. A capital means that it is 1 when absent, not 0.
//
//   b  a byte, a bool or an enum    i  an int     l  a long     f  a float    s  a string
//   v  a list of ints               r  a list of floats         g  the index of a subgraph
//
// A field with no name is skipped, since it says nothing that the tensors do not.
#define ACTIVATION "b:fused_activation_function"
#define STRIDES "b:padding i:stride_w i:stride_h"
#define DILATIONS "I:dilation_w I:dilation_h"
#define CLIPS "f:cell_clip f:proj_clip"
#define HYBRID "b:asymmetric_quantize_inputs"

static const struct {
  const char *kinds, *fields;
} option_tables[] = {
    {"ADD SUB MUL DIV L2_NORMALIZATION", ACTIVATION},
    {"AVERAGE_POOL_2D L2_POOL_2D MAX_POOL_2D", STRIDES " i:window_w i:window_h " ACTIVATION},
    {"BATCH_MATMUL", "b:adj_x b:adj_y " HYBRID},
    {"BIDIRECTIONAL_SEQUENCE_LSTM", ACTIVATION " " CLIPS " b:merge_outputs B:time_major " HYBRID},
    {"BIDIRECTIONAL_SEQUENCE_RNN", "b:time_major " ACTIVATION " b:merge_outputs " HYBRID},
    {"BUCKETIZE", "r:boundaries"},
    {"CALL", "g:subgraph"},
    {"CALL_ONCE", "i:init_subgraph_index"},
    {"CONCATENATION", "i:axis " ACTIVATION},
    {"CONCAT_EMBEDDINGS", "i:num_channels v:num_columns_per_channel v:embedding_dim_per_channel"},
    {"CONV_2D", STRIDES " " ACTIVATION " " DILATIONS},
    {"CONV_3D CONV_3D_TRANSPOSE",
     "b:padding i:stride_d i:stride_w i:stride_h " ACTIVATION " I:dilation_d " DILATIONS},
    {"CUMSUM", "b:exclusive b:reverse"},
    {"DEPTHWISE_CONV_2D", STRIDES " i: " ACTIVATION " " DILATIONS},
    {"DEPTH_TO_SPACE SPACE_TO_DEPTH", "i:block_size"},
    {"EMBEDDING_LOOKUP_SPARSE", "b:combiner"},
    {"FAKE_QUANT", "f:min f:max i:num_bits b:narrow_range"},
    {"FULLY_CONNECTED", ACTIVATION " b:weights_format b:keep_num_dims " HYBRID},
    {"GATHER", "i:axis i:batch_dims"},
    {"GELU", "b:approximate"},
    {"HASHTABLE", "i:table_id"},
    {"IF", "g:then_subgraph_index g:else_subgraph_index"},
    {"LEAKY_RELU", "f:alpha"},
    {"LOCAL_RESPONSE_NORMALIZATION", "i:radius f:bias f:alpha f:beta"},
    {"LSH_PROJECTION", "b:type"},
    {"LSTM", ACTIVATION " " CLIPS " b:kernel_type " HYBRID},
    {"MEAN REDUCE_ALL REDUCE_ANY REDUCE_MAX REDUCE_MIN REDUCE_PROD SUM", "b:keep_dims"},
    {"MIRROR_PAD", "b:mode"},
    {"MULTINOMIAL RANDOM_STANDARD_NORMAL RANDOM_UNIFORM", "l:seed l:seed2"},
    {"ONE_HOT", "i:axis"},
    {"PACK UNPACK", "i: i:axis"},
    {"RESIZE_BILINEAR", "i: i: b:align_corners b:half_pixel_centers"},
    {"RESIZE_NEAREST_NEIGHBOR", "b:align_corners b:half_pixel_centers"},
    {"REVERSE_SEQUENCE", "i:seq_dim i:batch_dim"},
    {"RNN", ACTIVATION " " HYBRID},
    {"SKIP_GRAM", "i:ngram_size i:max_skip_size b:include_all_ngrams"},
    {"SOFTMAX", "f:beta"},
    {"SPARSE_TO_DENSE", "b:validate_indices"},
    {"STRIDED_SLICE",
     "i:begin_mask i:end_mask i:ellipsis_mask i:new_axis_mask i:shrink_axis_mask b:offset"},
    {"SVDF", "i:rank " ACTIVATION " " HYBRID},
    {"TRANSPOSE_CONV", STRIDES " " ACTIVATION},
    {"UNIDIRECTIONAL_SEQUENCE_LSTM",
     ACTIVATION " " CLIPS " b:time_major " HYBRID " b:diagonal_recurrent_tensors"},
    {"UNIDIRECTIONAL_SEQUENCE_RNN", "b:time_major " ACTIVATION " " HYBRID},
    {"VAR_HANDLE", "s:container s:shared_name"},
    {"WHILE", "g:cond_subgraph_index g:body_subgraph_index"},
};

static double real_from_bits(uint64_t bits) {
  uint32_t word = (uint32_t)bits;
  float real;
  memcpy(&real, &word, sizeof real);
  return real;
}

static void add_list(model_graph *graph, graph_node *node, const char *name, flat_vector list,
                     attribute_kind kind) {
  pool *memory = &graph->file->memory;
  if (!format_count_operands(graph->file, list.count)) return;
  int64_t *integers = POOL_ARRAY(memory, int64_t, list.count);
  double *reals = POOL_ARRAY(memory, double, list.count);
  for (size_t i = 0; i < list.count; i++) {
    integers[i] = flat_int32_at(list, i);
    reals[i] = real_from_bits((uint64_t)integers[i]);
  }
  graph_attribute attribute = {.name = name,
                               .kind = kind,
                               .is_list = true,
                               .count = list.count,
                               .integers = integers,
                               .reals = reals};
  LIST_PUSH(memory, node->attributes, attribute);
}

static void add_opaque(model_graph *graph, graph_node *node, const char *name) {
  graph_attribute attribute = {.name = name, .kind = ATTRIBUTE_OPAQUE};
  LIST_PUSH(&graph->file->memory, node->attributes, attribute);
}

static void read_field(model_graph *graph, graph_node *node, flat_table options, size_t field,
                       char letter, const char *name) {
  if ((letter == 'B' || letter == 'I') && !flat_has(options, field)) {
    node_add_integer(graph, node, name, 1);
    return;
  }
  switch (letter) {
  case 'b':
  case 'B': node_add_integer(graph, node, name, (int64_t)flat_integer(options, field, 1)); return;
  case 'i':
  case 'I': node_add_integer(graph, node, name, flat_int32(options, field)); return;
  case 'l': node_add_integer(graph, node, name, (int64_t)flat_integer(options, field, 8)); return;
  case 'f':
    node_add_real(graph, node, name, real_from_bits(flat_integer(options, field, 4)));
    return;
  case 'v': add_list(graph, node, name, flat_list(options, field, 4), ATTRIBUTE_INTEGERS); return;
  case 'r': add_list(graph, node, name, flat_list(options, field, 4), ATTRIBUTE_REALS); return;
  case 's': {
    const char *string = format_name(graph->file, flat_list(options, field, 1).bytes);
    if (string) node_add_string(graph, node, name, string);
    return;
  }
  default: add_opaque(graph, node, name); return;
  }
}

static void read_fields(model_graph *graph, graph_node *node, flat_table options,
                        const char *fields) {
  for (size_t field = 0; *fields; field++) {
    size_t length = strcspn(fields, " ");
    if (length > 2)
      read_field(graph, node, options, field, *fields,
                 pool_copy(&graph->file->memory, fields + 2, length - 2));
    fields += length + (fields[length] == ' ');
  }
}

// The bytes themselves are always an attribute, since they need not be a map that is understood.
static void read_custom_options(model_graph *graph, graph_node *node, flat_table table) {
  static const element_type byte = NATIVE_TYPE(SHAPE_U8, 1);
  weight_file *file = graph->file;
  span bytes = flat_list(table, OPERATOR_CUSTOM_OPTIONS, 1).bytes;
  uint64_t offset = flat_integer(table, OPERATOR_LARGE_OPTIONS_OFFSET, 8);
  if (offset > 1)
    format_span(file, offset, flat_integer(table, OPERATOR_LARGE_OPTIONS_SIZE, 8),
                "an operator's options", &bytes);
  if (!bytes.size) return;
  format_shape shape = {1, {(int64_t)bytes.size}};
  weight *item = format_make_weight(file, "custom_options", &byte, &shape);
  if (!item || !format_store(file, item, bytes)) return;
  bool is_understood = flexbuffer_add_attributes(graph, node, bytes);
  graph_attribute attribute = {.name = "custom_options",
                               .kind = ATTRIBUTE_TENSOR,
                               .is_redundant = is_understood,
                               .count = 1,
                               .tensor = graph_add_stored(graph, item)};
  LIST_PUSH(&file->memory, node->attributes, attribute);
}

void tflite_read_options(model_graph *graph, graph_node *node, flat_table operator_table) {
  if (node->domain) {
    read_custom_options(graph, node, operator_table);
    return;
  }
  for (size_t i = 0; i < COUNT_OF(option_tables); i++)
    if (kind_is_among(node->kind, option_tables[i].kinds))
      read_fields(graph, node, flat_child(operator_table, OPERATOR_OPTIONS),
                  option_tables[i].fields);
}
