// A TFLite model as a whole: its buffers, its metadata and its subgraphs. tensors.c reads the
// tensors of a subgraph, and nodes.c its operators.
#include "weights/tflite/reading.h"

#include <inttypes.h>

enum {
  MODEL_VERSION,
  MODEL_OPERATOR_CODES,
  MODEL_SUBGRAPHS,
  MODEL_BUFFERS = 4,
  MODEL_METADATA = 6,
  MODEL_EXTERNAL_GROUPS = 8,
  MODEL_EXTERNAL_BUFFERS
};
enum { BUFFER_DATA, BUFFER_OFFSET, BUFFER_SIZE };
enum { METADATA_NAME, METADATA_BUFFER };
enum { EXTERNAL_ID };

#define SCHEMA_VERSION 3

// A model past 2 GiB keeps its buffers after the FlatBuffer. An offset of 0 or 1 means none.
span tflite_buffer(const tflite_model *model, size_t index) {
  flat_table buffer = flat_table_at(model->buffers, index);
  span data = flat_list(buffer, BUFFER_DATA, 1).bytes;
  uint64_t offset = flat_integer(buffer, BUFFER_OFFSET, 8);
  if (offset > 1)
    format_span(model->file, offset, flat_integer(buffer, BUFFER_SIZE, 8), "a buffer", &data);
  return data;
}

static void index_external_buffers(tflite_model *model, flat_vector tables) {
  pool *memory = &model->file->memory;
  if (!format_count_operands(model->file, tables.count)) return;
  for (size_t i = 0; i < tables.count; i++) {
    flat_table *table = POOL_NEW(memory, flat_table);
    *table = flat_table_at(tables, i);
    const char *id = pool_format(memory, "%" PRIu64, flat_integer(*table, EXTERNAL_ID, 4));
    map_add(&model->external_buffers, memory, id, table);
  }
}

// TFLite Micro's list of compressed tensors is a FlatBuffer of its own. If that is damaged, such
// tensors are still known by being too short.
static void read_compression(tflite_model *model, span bytes) {
  enum { COMPRESSION_SUBGRAPHS = 1, SUBGRAPH_LUT_TENSORS = 0, LUT_TENSOR = 0 };
  pool *memory = &model->file->memory;
  model->has_compression = true;
  if (!bytes.size) return;
  weight_file inner = {.bytes = bytes.bytes, .size = bytes.size};
  flat_vector subgraphs = flat_list(flat_root(&inner), COMPRESSION_SUBGRAPHS, 4);
  for (size_t i = 0; i < subgraphs.count && !inner.error; i++) {
    flat_vector tensors = flat_list(flat_table_at(subgraphs, i), SUBGRAPH_LUT_TENSORS, 4);
    if (!format_count_operands(model->file, tensors.count + 1)) break;
    for (size_t j = 0; j < tensors.count; j++) {
      uint64_t tensor = flat_integer(flat_table_at(tensors, j), LUT_TENSOR, 4);
      if (inner.error) break;
      map_add(&model->compressed, memory, pool_format(memory, "%zu %" PRIu64, i, tensor), model);
    }
  }
  pool_free(&inner.memory);
}

// After three words of its own, the plan has an offset for each tensor, or -1 to leave it free.
static bool places_any_tensor(span plan) {
  for (size_t i = 12; i < plan.size; i++)
    if (plan.bytes[i] != 0xFF) return true;
  return false;
}

static void read_metadata(tflite_model *model, flat_vector entries) {
  weight_file *file = model->file;
  bool has_seen_plan = false;
  for (size_t i = 0; i < entries.count && !file->error; i++) {
    flat_table entry = flat_table_at(entries, i);
    span name = flat_list(entry, METADATA_NAME, 1).bytes;
    uint64_t buffer = flat_integer(entry, METADATA_BUFFER, 4);
    span bytes = buffer < model->buffers.count ? tflite_buffer(model, (size_t)buffer) : (span){0};
    if (span_equals(name, "COMPRESSION_METADATA") && !model->has_compression)
      read_compression(model, bytes);
    if (!span_equals(name, "OfflineMemoryAllocation") || has_seen_plan) continue;
    has_seen_plan = true;
    if (places_any_tensor(bytes))
      file->graph->obstacle = "its OfflineMemoryAllocation fixes where tensors lie, and an "
                              "accelerator may rely on those offsets";
  }
  format_note_extra(file, "entries of metadata", entries.count);
}

bool tflite_read(weight_file *file) {
  span mark;
  if (!format_span(file, 4, 4, "the header", &mark)) return false;
  if (!span_equals(mark, "TFL3"))
    return format_fail(file, "not a TFLite file: it lacks the identifier TFL3");
  graph_create(file);
  flat_table root = flat_root(file);
  uint64_t version = flat_integer(root, MODEL_VERSION, 4);
  if (version > SCHEMA_VERSION)
    return format_fail(file, "it has version %" PRIu64 " of TFLite's schema, and shapec reads %d",
                       version, SCHEMA_VERSION);
  tflite_model model = {.file = file,
                        .buffers = flat_list(root, MODEL_BUFFERS, 4),
                        .codes = flat_list(root, MODEL_OPERATOR_CODES, 4),
                        .subgraphs = flat_list(root, MODEL_SUBGRAPHS, 4),
                        .external_groups = flat_list(root, MODEL_EXTERNAL_GROUPS, 4)};
  // Those that the first subgraph does not use still show whether the file is cut short.
  for (size_t i = 0; i < model.buffers.count && !file->error; i++) tflite_buffer(&model, i);
  if (!model.subgraphs.count) return format_fail(file, "the model has no subgraph");
  model.is_subgraph_read = POOL_ARRAY(&file->memory, bool, model.subgraphs.count);
  index_external_buffers(&model, flat_list(root, MODEL_EXTERNAL_BUFFERS, 4));
  read_metadata(&model, flat_list(root, MODEL_METADATA, 4));
  if (!tflite_read_subgraph(&model, 0)) return false;

  format_note_extra(file, "the operators and activations of subgraphs after the first",
                    model.subgraphs.count - 1);
  for (size_t i = 1; i < model.subgraphs.count && !file->error; i++) tflite_omit_weights(&model, i);
  return !file->error;
}
