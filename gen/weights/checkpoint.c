// safetensors, GGUF and indexes are read by the library that users' programs link. This lists one
// of its shards as a weight_file.
#include "runtime/weights/shard.h"
#include "weights/format.h"

enum { GGML_QUANTIZATION_VERSION = 2 }; // of the blocks that the table of types describes

static bool add_weight(weight_file *file, const stored_tensor *tensor) {
  format_shape shape = {0};
  for (int axis = 0; axis < tensor->rank; axis++) format_add_extent(&shape, tensor->extents[axis]);
  weight *item = format_add_weight(file, tensor->key, tensor->type, &shape);
  if (!item) return false;
  bool is_big_endian = tensor->shard->is_big_endian;
  item->source->stored = tensor->data;
  item->source->is_big_endian = is_big_endian;

  tensor_form *form = &item->form;
  if (tensor->raw_label) form->raw_format = tensor->raw_label;

  // The scales within blocks are never swapped.
  if (is_big_endian != shape_is_big_endian()) form->typed = NULL;
  if (is_big_endian && form->raw) {
    form->raw = pool_format(&file->memory, "%s" BIG_ENDIAN_SUFFIX, form->raw);
    form->raw_format = pool_format(&file->memory, "%s" BIG_ENDIAN_SUFFIX, form->raw_format);
  }
  if (file->is_ggml && strcmp(item->key, "token_embd.weight") == 0)
    axes_name(file, form, "token d");
  return true;
}

static const char *text_of(weight_file *file, const shape_metadata *value) {
  bool is_text = value && value->kind == SHAPE_METADATA_STRING;
  return is_text ? pool_copy(&file->memory, value->text, value->length) : NULL;
}

// Two keys of GGUF's metadata change what a tensor's bytes mean, though not where they are.
static void note_rearrangements(weight_file *file, const shard *part) {
  pool *memory = &file->memory;
  const char *version_key = "general.quantization_version";
  const shape_metadata *version = shape_shard_metadata(part, version_key);
  if (version && version->integer != GGML_QUANTIZATION_VERSION)
    format_omit(file, "metadata", version_key,
                pool_format(memory, "is %" PRId64 "; blocks are taken to be of version %d",
                            version->integer, GGML_QUANTIZATION_VERSION));

  const char *architecture = text_of(file, shape_shard_metadata(part, "general.architecture"));
  if (!architecture) return;
  const char *layout_key = pool_format(memory, "%s.tensor_data_layout", architecture);
  const char *layout = text_of(file, shape_shard_metadata(part, layout_key));
  if (layout && strcmp(layout, "reference") != 0)
    format_omit(file, "metadata", layout_key,
                pool_format(memory, "is %s; tensors are taken as they are stored",
                            weight_quote(memory, layout)));
}

bool checkpoint_read(weight_file *file, const shard *part) {
  file->format = shape_format_name(part->format);
  file->is_ggml = part->format == FILE_GGUF;
  file->missing_part = part->missing_part;
  file->bytes = part->bytes.bytes;
  file->size = part->bytes.size;
  for (size_t i = 0; i < part->tensor_count; i++)
    if (!add_weight(file, &part->tensors[i])) return false;
  if (file->is_ggml) note_rearrangements(file, part);

  // The later parts of a split have only the keys that join them.
  if (part->split.part == 0) format_note_extra(file, "entries of metadata", part->metadata_count);
  return true;
}
