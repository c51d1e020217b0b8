// Prints all that <shape/weights.h> tells of a checkpoint, as JSON, for test_library.py to judge.
// Bytes and text are in hexadecimal. Further arguments are keys to ask for as tensors and as each
// kind of metadata.
#include <shape/weights.h>

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static void print_bytes(const void *bytes, size_t size) {
  static const char digits[] = "0123456789abcdef";
  putchar('"');
  for (const unsigned char *next = bytes; size > 0; size--, next++) {
    putchar(digits[*next >> 4]);
    putchar(digits[*next & 15]);
  }
  putchar('"');
}

static void print_text(const char *name, const char *text) {
  printf("\"%s\": ", name);
  print_bytes(text, strlen(text));
}

static void print_extents(const char *name, const int64_t *extents, int rank) {
  printf(", \"%s\": [", name);
  for (int axis = 0; axis < rank; axis++) printf("%s%" PRId64, axis ? ", " : "", extents[axis]);
  printf("]");
}

static void print_outcome(const shape_weights *files, shape_status status) {
  printf("\"status\": \"%s\", ", shape_status_text(status));
  print_text("error", status == SHAPE_OK ? "" : shape_weights_error(files));
}

static void print_found(const shape_weights *files, const shape_weights_entry *entry) {
  shape_tensor tensor, again;
  shape_status status = shape_weights_find(files, entry->key, &tensor);
  print_outcome(files, status);
  if (status != SHAPE_OK) return;
  size_t block_bytes = (size_t)shape_dtype_bytes(tensor.dtype);
  bool is_usable = tensor.read_only && memcmp(tensor.data, entry->data, entry->bytes) == 0 &&
                   shape_weights_find(files, entry->key, &again) == SHAPE_OK &&
                   again.data == tensor.data &&
                   shape_tensor_wrap_const(&again, tensor.data, entry->bytes + block_bytes,
                                           tensor.dtype, &tensor.layout) == SHAPE_OK;
  printf(", \"dtype\": \"%s\", \"in_place\": %d, \"usable\": %d", shape_dtype_name(tensor.dtype),
         tensor.data == entry->data, is_usable);
  print_extents("shape", tensor.layout.extent, tensor.layout.rank);
  print_extents("strides", tensor.layout.stride, tensor.layout.rank);
}

static void print_tensors(const shape_weights *files) {
  printf(", \"tensors\": [");
  shape_weights_entry entry;
  for (size_t i = 0; shape_weights_at(files, i, &entry) == SHAPE_OK; i++) {
    printf("%s\n{", i ? "," : "");
    print_found(files, &entry);
    printf(", \"format\": \"%s\", \"big\": %d, \"address\": %" PRIuPTR ", ", entry.format,
           entry.is_big_endian, (uintptr_t)entry.data);
    print_text("key", entry.key);
    printf(", ");
    print_text("path", entry.path);
    print_extents("extents", entry.extents, entry.rank);
    printf(", \"data\": ");
    print_bytes(entry.data, entry.bytes);
    printf("}");
  }
  printf("], \"count\": %zu", shape_weights_count(files));
}

static void print_value(shape_metadata value) {
  shape_metadata element;
  switch (value.kind) {
  case SHAPE_METADATA_INTEGER: printf("%" PRId64, value.integer); break;
  case SHAPE_METADATA_REAL: printf("%.17e", value.real); break;
  case SHAPE_METADATA_BOOL: printf("%s", value.integer ? "true" : "false"); break;
  case SHAPE_METADATA_STRING: print_bytes(value.text, value.length); break;
  case SHAPE_METADATA_ARRAY:
    printf("[");
    while (shape_metadata_next(&value, &element)) {
      print_value(element);
      if (value.length) printf(", ");
    }
    printf("]");
    break;
  }
}

static void print_metadata(const shape_weights *files) {
  printf(", \"metadata\": [");
  for (size_t i = 0; i < shape_weights_metadata_count(files); i++) {
    const char *key;
    shape_metadata value;
    if (shape_weights_metadata_at(files, i, &key, &value) != SHAPE_OK) break;
    printf("%s\n{", i ? "," : "");
    print_text("key", key);
    printf(", \"value\": ");
    print_value(value);
    printf("}");
  }
  printf("]");
}

static void print_answers(const shape_weights *files, const char *key) {
  shape_tensor tensor;
  printf("[{");
  print_outcome(files, shape_weights_find(files, key, &tensor));
  for (shape_metadata_kind kind = SHAPE_METADATA_INTEGER; kind <= SHAPE_METADATA_ARRAY; kind++) {
    shape_metadata value;
    shape_status status = shape_weights_metadata(files, key, kind, &value);
    printf("}, {");
    print_outcome(files, status);
    if (status == SHAPE_OK) printf(", \"real\": %.17e", value.real);
  }
  printf("}]");
}

int main(int argc, char **argv) {
  shape_weights *files;
  shape_status status = shape_weights_open(&files, argv[1]);
  printf("{");
  print_outcome(files, status);
  print_tensors(files);
  print_metadata(files);
  printf(", \"answers\": [");
  for (int i = 2; i < argc; i++) {
    if (i > 2) printf(", ");
    print_answers(files, argv[i]);
  }
  printf("]}\n");
  shape_weights_close(files);
  return 0;
}
