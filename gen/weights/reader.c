// Hands a file's bytes to the reader of its format.
#include "runtime/weights/catalog.h"
#include "weights/format.h"

#ifndef SHAPEC_HAVE_NANOPB
bool onnx_read(weight_file *file) {
  return format_fail(file, "reading ONNX needs nanopb, and this shapec was built without it; "
                           "install libnanopb-dev and build shapec again");
}
#endif

static bool read_with_library(weight_file *file) {
  file->catalog = shape_catalog_create();
  if (!file->catalog) return format_fail(file, "out of memory");
  span bytes = {file->bytes, file->size};
  const shard *part = shape_catalog_add_bytes(file->catalog, file->path, bytes);
  if (part) return checkpoint_read(file, part);
  const open_failure *failure = &file->catalog->failure;
  return format_fail(file, "%s", failure->line.text + failure->cause);
}

static bool read_format(weight_file *file, file_format format) {
  switch (format) {
  case FILE_INDEX:
  case FILE_GGUF:
  case FILE_SAFETENSORS: return read_with_library(file);
  case FILE_NPY: return npy_read(file);
  case FILE_ONNX: return onnx_read(file);
  case FILE_TFLITE: return tflite_read(file);
  case FILE_UNKNOWN: break;
  }
  return format_fail(file, "unknown format; shapec reads safetensors, npy, ONNX, GGUF and TFLite");
}

bool weight_file_parse(weight_file *file, const char *path, span bytes) {
  file_format format = shape_identify(path, bytes);
  *file = (weight_file){.format = shape_format_name(format)};
  file->path = pool_format(&file->memory, "%s", path);
  file->bytes = bytes.bytes;
  file->size = bytes.size;
  if (bytes.size && read_format(file, format) && !file->error) return true;
  const char *cause = shape_identify_impostor(format, bytes);
  if (cause) file->error = cause;
  return false;
}

void weight_file_close(weight_file *file) {
  shape_weights_close(file->catalog);
  shape_file_close(&file->mapping);
  pool_free(&file->memory);
}

const weight *weight_file_find(const weight_file *file, const char *key) {
  return map_get(&file->by_key, key);
}

static const weight *retyped(weight_file *file, const weight *item, const tensor_form *form,
                             int word_bytes) {
  weight *copy = POOL_NEW(&file->memory, weight);
  *copy = (weight){item->key, *form, item->bytes, POOL_NEW(&file->memory, weight_source)};
  *copy->source = *item->source;
  copy->source->word_bytes = word_bytes;
  return copy;
}

// NumPy has no bfloat16, so ml_dtypes saves one as two untyped bytes. Other types of that size
// would look the same, which is why only a member that is bf16 itself takes them.
static bool may_be_bf16(const tensor_form *form) {
  return form->raw_format && strcmp(form->raw_format, NPY_VOID) == 0 && form->rank > 0 &&
         form->axis[form->rank - 1] && form->extent[form->rank - 1] == 2;
}

const weight *weight_for_dtype(weight_file *file, const weight *item, shape_dtype dtype) {
  if (!item->form.raw || dtype == SHAPE_U8) return item;
  if (item->form.typed) return retyped(file, item, item->form.typed, 1);
  if (dtype != SHAPE_BF16 || !may_be_bf16(&item->form)) return NULL;
  tensor_form form = {.dtype = SHAPE_BF16, .rank = item->form.rank - 1};
  memcpy(form.extent, item->form.extent, sizeof form.extent);
  return retyped(file, item, &form, 2);
}
