// Opens a weight file: maps it, finds its format, and hands it to that format's reader. Files that
// are often mistaken for weights are named for what they are.
#include "weights/format.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#ifndef SHAPEC_HAVE_NANOPB
bool onnx_read(weight_file *file) {
  return format_fail(file, "reading ONNX needs nanopb, and this shapec was built without it; "
                           "install libnanopb-dev and build shapec again");
}
#endif

typedef struct file_format {
  const char *name, *extension;
  size_t mark_offset;
  const char *mark; // a mark of one byte is only a hint, and gives way to an extension
  bool (*read)(weight_file *file);
} file_format;

static const file_format formats[] = {
    {"npy", ".npy", 0, "\x93NUMPY", npy_read},
    {"GGUF", ".gguf", 0, "GGUF", gguf_read},
    {"TFLite", ".tflite", 4, "TFL3", tflite_read},
    {"safetensors", ".safetensors", 8, "{", safetensors_read},
    {"ONNX", ".onnx", 0, "\x08", onnx_read},
};

#define PICKLE_CAUSE "this is a Python pickle, such as an old checkpoint; save it as safetensors"
#define JSON_CAUSE "this is JSON, such as a model's index of shards; give the weight files instead"
#define WEB_PAGE_CAUSE "this is a web page, not the file it shows; download the raw file"

static const struct {
  const char *mark, *cause;
} impostors[] = {
    {LFS_POINTER_MARK, LFS_POINTER_CAUSE},
    {"PK\3\4", "this is a ZIP archive, such as an .npz or a PyTorch checkpoint; unzip it, or save "
               "it as safetensors"},
    {"\x89HDF\r\n", "this is an HDF5 file; save it as safetensors"},
    {"\x80\2", PICKLE_CAUSE},
    {"\x80\3", PICKLE_CAUSE},
    {"\x80\4", PICKLE_CAUSE},
    {"\x80\5", PICKLE_CAUSE},
    {"\x1f\x8b\x08", "this is compressed with gzip; unpack it first"},
    {"{\n", JSON_CAUSE},
    {"{\r\n", JSON_CAUSE},
    {"{\"", JSON_CAUSE},
    {"<!DOCTYPE", WEB_PAGE_CAUSE},
    {"<!doctype", WEB_PAGE_CAUSE},
};

static bool has_mark(const weight_file *file, const file_format *format) {
  size_t offset = format->mark_offset;
  return file->size > offset &&
         span_starts_with((span){file->bytes + offset, file->size - offset}, format->mark);
}

static const file_format *find_format(const weight_file *file) {
  const char *extension = strrchr(file->path, '.');
  const file_format *named = NULL;
  for (size_t i = 0; extension && i < COUNT_OF(formats); i++)
    if (strcasecmp(extension, formats[i].extension) == 0) named = &formats[i];
  if (named && has_mark(file, named)) return named;
  for (size_t i = 0; i < COUNT_OF(formats); i++)
    if (has_mark(file, &formats[i]) && (formats[i].mark[1] || !named)) return &formats[i];
  return named;
}

static const char *find_impostor(const weight_file *file) {
  for (size_t i = 0; i < COUNT_OF(impostors); i++)
    if (span_starts_with((span){file->bytes, file->size}, impostors[i].mark))
      return impostors[i].cause;
  return NULL;
}

static bool read_bytes(weight_file *file) {
  if (!file->size) return format_fail(file, "the file is empty");
  const file_format *format = find_format(file);
  if (format) {
    file->format = format->name;
    if (format->read(file) && !file->error) return true;
    if (has_mark(file, format)) return false;
  }
  // Only now, since safetensors begins with a length, which may look like any short mark.
  const char *cause = find_impostor(file);
  if (cause) file->error = cause;
  return format_fail(file, "unknown format; shapec reads safetensors, npy, ONNX, GGUF and TFLite");
}

bool weight_file_parse(weight_file *file, const char *path, span bytes) {
  *file = (weight_file){.bytes = bytes.bytes, .size = bytes.size, .descriptor = -1};
  file->path = pool_copy(&file->memory, path, strlen(path));
  return read_bytes(file);
}

static bool map_file(weight_file *file) {
  struct stat status;
  // Without O_NONBLOCK, opening a pipe would wait for a writer.
  file->descriptor = open(file->path, O_RDONLY | O_NONBLOCK);
  if (file->descriptor < 0 || fstat(file->descriptor, &status) != 0)
    return format_fail(file, "cannot open it: %s", strerror(errno));
  if (S_ISDIR(status.st_mode)) return format_fail(file, "this is a folder, not a file");
  if (!S_ISREG(status.st_mode)) return format_fail(file, "this is not a regular file");
  if ((uintmax_t)status.st_size > SIZE_MAX / 2)
    return format_fail(file, "the file is too large for this machine's address space");
  if (status.st_size == 0) return true;
  void *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file->descriptor, 0);
  if (bytes == MAP_FAILED) return format_fail(file, "cannot map it: %s", strerror(errno));
  file->bytes = bytes;
  file->size = (size_t)status.st_size;
  return true;
}

bool weight_file_report(weight_file *file) {
  fprintf(stderr, "%s: error: %s\n", file->path, file->error);
  file->error = NULL;
  return false;
}

bool weight_file_open(weight_file *file, const char *path) {
  *file = (weight_file){0};
  file->path = pool_copy(&file->memory, path, strlen(path));
  if (map_file(file) && read_bytes(file)) return true;
  weight_file_report(file);
  weight_file_close(file);
  return false;
}

void weight_file_close(weight_file *file) {
  if (file->descriptor >= 0) {
    if (file->size) munmap((void *)(uintptr_t)file->bytes, file->size);
    close(file->descriptor);
  }
  pool_free(&file->memory);
}

const weight *weight_file_find(const weight_file *file, const char *key) {
  return map_get(&file->by_key, key);
}
