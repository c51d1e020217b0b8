// SparseTensorProto: the elements that are not zero, and where they lie. A place is either one
// index into the row-major elements, or a row of an index for each axis.
#include "graph/constant.h"
#include "weights/onnx/reader.h"

#include <string.h>

enum { SPARSE_VALUES = 1, SPARSE_INDICES = 2, SPARSE_DIMS = 3, TENSOR_NAME = 8 };

typedef struct sparse_parts {
  const graph_value *values, *indices;
} sparse_parts;

// -1 if it lies outside the tensor.
static int64_t place_of(const onnx_type *dense, const onnx_type *listed, const int64_t *indices,
                        int64_t number) {
  if (listed->rank == 1) return indices[number] < onnx_count(dense) ? indices[number] : -1;
  int64_t place = 0;
  for (int axis = 0; axis < dense->rank; axis++) {
    int64_t index = indices[number * dense->rank + axis];
    if (index < 0 || index >= dense->extent[axis]) return -1;
    place = place * dense->extent[axis] + index;
  }
  return place;
}

static bool scatter(model_graph *graph, const graph_value *value, const char *values,
                    const int64_t *indices, char *elements) {
  const sparse_parts *parts = value->recipe;
  size_t size = (size_t)shape_dtype_bytes(value->form.dtype);
  memset(elements, 0, (size_t)form_bytes(&value->form));
  for (int64_t i = 0; i < parts->values->form.extent[0]; i++) {
    int64_t place = place_of(&value->onnx->type, &parts->indices->onnx->type, indices, i);
    if (place < 0) return format_fail_tensor(graph->file, value->name, "has an index out of range");
    memcpy(elements + (size_t)place * size, values + (size_t)i * size, size);
  }
  return true;
}

static bool compute_dense(model_graph *graph, const graph_value *value, void *elements) {
  const sparse_parts *parts = value->recipe;
  constant_data values = {0}, indices = {0};
  bool ok = constant_open(&values, graph, parts->values) &&
            constant_open(&indices, graph, parts->indices) &&
            scatter(graph, value, values.elements, indices.elements, elements);
  constant_close(&values);
  constant_close(&indices);
  return ok;
}

static bool parts_fit(const sparse_parts *parts, int rank) {
  if (!constant_is_known(parts->values) || !constant_is_known(parts->indices)) return false;
  const onnx_type *values = &parts->values->onnx->type, *indices = &parts->indices->onnx->type;
  bool has_places = indices->rank == 1 || (indices->rank == 2 && indices->extent[1] == rank);
  return has_places && indices->code == ONNX_INT64 && onnx_is_native(values->code) &&
         values->rank == 1 && values->extent[0] == indices->extent[0];
}

// False if there are too many, or one is negative.
static bool read_extents(weight_file *file, span message, onnx_type *type) {
  for (protobuf_field field; protobuf_next(file, &message, &field);) {
    if (field.tag != PROTOBUF_VARINT(SPARSE_DIMS) && field.tag != PROTOBUF_BYTES(SPARSE_DIMS))
      continue;
    for (uint64_t extent; protobuf_next_varint(file, &field.bytes, &extent);) {
      if (type->rank == SHAPE_MAX_RANK || extent > INT64_MAX) return false;
      type->extent[type->rank++] = (int64_t)extent;
    }
  }
  return true;
}

graph_value *onnx_read_sparse(onnx_reader *reader, const char *name, span message) {
  weight_file *file = reader->file;
  graph_value *value = onnx_add_value(reader->graph, name);
  if (!value) return NULL;
  value->is_constant = true;
  value->problem = "is sparse, and its parts do not fit each other";
  sparse_parts *parts = POOL_NEW(reader->memory, sparse_parts);
  parts->values = onnx_read_tensor(reader, name, protobuf_bytes(file, message, SPARSE_VALUES));
  parts->indices = onnx_read_tensor(reader, name, protobuf_bytes(file, message, SPARSE_INDICES));
  onnx_type type = {0};
  if (!read_extents(file, message, &type) || !parts_fit(parts, type.rank)) return value;
  type.code = parts->values->onnx->type.code;
  onnx_set_type(reader->graph, value, &type);
  value->compute = compute_dense;
  value->recipe = parts;
  return value;
}

const char *onnx_sparse_name(onnx_reader *reader, span message) {
  span values = protobuf_bytes(reader->file, message, SPARSE_VALUES);
  return format_name(reader->file, protobuf_bytes(reader->file, values, TENSOR_NAME));
}
