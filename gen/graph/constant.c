// Small constants are kept once they have been asked for, since the arithmetic of shapes asks for
// the same few again and again. Large ones go to the heap, and are freed when they are closed.
#include "graph/constant.h"

#include "weights/format.h"

#include <shape/detail/convert.h>

#include <stdlib.h>
#include <string.h>

bool constant_is_known(const graph_value *value) {
  return value_is_fixed(value) && value->is_constant && (value->stored || value->compute);
}

graph_value *constant_add_computed(model_graph *graph, const char *name, const tensor_form *form,
                                   graph_compute *compute, const void *recipe) {
  graph_value *value = graph_add_derived(graph, name);
  value->form = *form;
  value->is_constant = true;
  value->compute = compute;
  value->recipe = recipe;
  return value;
}

// The weights of a model with a graph are always row-major.
static bool read_stored(model_graph *graph, const weight *item, void *elements) {
  weight_data data;
  if (!weight_data_open(&data, graph->file, item, false))
    return format_fail_tensor(graph->file, item->key, "cannot be read");
  memcpy(elements, data.tensor.data, (size_t)item->bytes);
  weight_data_close(&data);
  return true;
}

static bool write_elements(model_graph *graph, const graph_value *value, void *elements) {
  if (!value->compute) return read_stored(graph, value->stored, elements);
  if (graph->depth == CONSTANT_MAX_DEPTH)
    return format_fail_tensor(graph->file, value->name,
                              "is worked out through more than %d nodes, which is the limit",
                              CONSTANT_MAX_DEPTH);
  graph->depth++;
  bool ok = value->compute(graph, value, elements);
  graph->depth--;
  return ok;
}

static bool keep_elements(model_graph *graph, const graph_value *value, int64_t bytes) {
  void *elements = pool_allocate(&graph->file->memory, 1, (size_t)bytes + 1);
  graph->kept_bytes += bytes;
  if (!write_elements(graph, value, elements)) return false;
  graph->values.items[value->index]->elements = elements;
  return true;
}

void constant_share_allowance(model_graph *graph, int64_t bytes) {
  graph->allowance = bytes;
  graph->is_allowance_shared = true;
}

void constant_end_sharing(model_graph *graph) {
  graph->is_allowance_shared = false;
}

// No machine holds more than this, and sums of such sizes are far from overflowing.
static int64_t capped(int64_t bytes) {
  return bytes < INT64_C(1) << 50 ? bytes : INT64_C(1) << 50;
}

static void renew_allowance(model_graph *graph, int64_t bytes) {
  const weight_file *file = graph->file;
  if (!graph->weight_bytes) {
    graph->weight_bytes = 1;
    for (size_t i = 0; i < file->weights.count; i++)
      graph->weight_bytes = capped(graph->weight_bytes + file->weights.items[i]->bytes);
  }
  graph->allowance = CONSTANT_BASE_ALLOWANCE + 16 * (capped(bytes) + graph->weight_bytes);
}

// Even an empty constant costs something.
static bool spend(model_graph *graph, const graph_value *value, int64_t bytes) {
  if (bytes + 64 > graph->allowance)
    return format_fail_tensor(graph->file, value->name, "passes the limit on work for constants");
  graph->allowance -= bytes + 64;
  return true;
}

bool constant_open(constant_data *data, model_graph *graph, const graph_value *value) {
  *data = (constant_data){0};
  int64_t bytes = form_bytes(&value->form);
  if (!graph->depth && !graph->is_allowance_shared) renew_allowance(graph, bytes);
  if (!spend(graph, value, bytes)) return false;
  bool is_worth_keeping =
      bytes <= CONSTANT_SMALL_BYTES && graph->kept_bytes + bytes <= CONSTANT_MAX_KEPT_BYTES;
  if (!value->elements && is_worth_keeping && !keep_elements(graph, value, bytes)) return false;
  data->elements = value->elements;
  if (data->elements) return true;

  if ((uint64_t)bytes < SIZE_MAX / 2) data->heap = malloc((size_t)bytes + 1);
  if (!data->heap) return format_fail_tensor(graph->file, value->name, "does not fit in memory");
  data->elements = data->heap;
  if (write_elements(graph, value, data->heap)) return true;
  constant_close(data);
  return false;
}

void constant_close(constant_data *data) {
  free(data->heap);
  *data = (constant_data){0};
}

static const void *read_as(model_graph *graph, const graph_value *value, shape_dtype dtype) {
  constant_data data;
  if (!constant_open(&data, graph, value)) return NULL;
  int64_t count = form_count(&value->form);
  if (!spend(graph, value, 8 * capped(count))) {
    constant_close(&data);
    return NULL;
  }
  shape_tensor from = {.data = (void *)(uintptr_t)data.elements, .dtype = value->form.dtype};
  shape_layout_arrange(&from.layout, &count, 1, NULL, NULL);
  shape_tensor to = {.dtype = dtype, .layout = from.layout};
  to.data = pool_allocate(&graph->file->memory, (size_t)count + 1, 8);
  shape_copy(&to, &from);
  constant_close(&data);
  return to.data;
}

const int64_t *constant_integers(model_graph *graph, const graph_value *value) {
  return read_as(graph, value, SHAPE_I64);
}

const double *constant_reals(model_graph *graph, const graph_value *value) {
  return read_as(graph, value, SHAPE_F64);
}
