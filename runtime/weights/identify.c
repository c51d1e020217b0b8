#include "identify.h"

// Where two marks fit, the first stands.
static const struct {
  const char *name, *extension;
  size_t mark_offset;
  const char *mark; // a mark of one byte is only a hint, and gives way to an extension
} formats[] = {
    [FILE_UNKNOWN] = {"unknown", "", 0, ""},
    [FILE_INDEX] = {"index of shards", "", 0, ""},
    [FILE_NPY] = {"npy", ".npy", 0, "\x93NUMPY"},
    [FILE_GGUF] = {"GGUF", ".gguf", 0, "GGUF"},
    [FILE_TFLITE] = {"TFLite", ".tflite", 4, "TFL3"},
    [FILE_SAFETENSORS] = {"safetensors", ".safetensors", 8, "{"},
    [FILE_ONNX] = {"ONNX", ".onnx", 0, "\x08"},
};

#define PICKLE_CAUSE "this is a Python pickle, such as an old checkpoint; save it as safetensors"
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
    {"\xff\xfe{", "this is text in UTF-16; save it as UTF-8"},
    {"<!DOCTYPE", WEB_PAGE_CAUSE},
    {"<!doctype", WEB_PAGE_CAUSE},
};

const char *shape_format_name(file_format format) {
  return formats[format].name;
}

// A safetensors or TFLite file may begin with a brace too, but has a zero in its first 8 bytes.
static bool may_be_text(span bytes) {
  return bytes.size && !memchr(bytes.bytes, 0, bytes.size < 8 ? bytes.size : 8);
}

static bool begins_with_brace(span bytes) {
  size_t at = span_starts_with(bytes, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
  while (at < bytes.size && bytes.bytes[at] && strchr(" \t\r\n", bytes.bytes[at])) at++;
  return at < bytes.size && bytes.bytes[at] == '{';
}

static bool has_mark(span bytes, file_format format) {
  size_t offset = formats[format].mark_offset;
  return bytes.size > offset &&
         span_starts_with((span){bytes.bytes + offset, bytes.size - offset}, formats[format].mark);
}

// Letters of either case match those of `extension`, whatever the program's locale is.
static bool has_extension(const char *path, const char *extension) {
  size_t path_length = strlen(path), length = strlen(extension);
  if (path_length < length) return false;
  for (const char *at = path + path_length - length; *at; at++, extension++) {
    bool is_capital = *at >= 'A' && *at <= 'Z';
    if ((is_capital ? *at - 'A' + 'a' : *at) != *extension) return false;
  }
  return true;
}

file_format shape_identify(const char *path, span bytes) {
  bool seems_json = begins_with_brace(bytes) || has_extension(path, ".json");
  if (seems_json && may_be_text(bytes)) return FILE_INDEX;
  file_format named = FILE_UNKNOWN;
  for (file_format format = FILE_NPY; format <= FILE_ONNX; format++)
    if (has_extension(path, formats[format].extension)) named = format;
  if (named != FILE_UNKNOWN && has_mark(bytes, named)) return named;
  for (file_format format = FILE_NPY; format <= FILE_ONNX; format++) {
    bool is_hint = strlen(formats[format].mark) == 1;
    if (has_mark(bytes, format) && (!is_hint || named == FILE_UNKNOWN)) return format;
  }
  return named;
}

const char *shape_identify_impostor(file_format format, span bytes) {
  if (!bytes.size) return "the file is empty";
  if (*formats[format].mark && has_mark(bytes, format)) return NULL;
  for (size_t i = 0; i < sizeof impostors / sizeof *impostors; i++)
    if (span_starts_with(bytes, impostors[i].mark)) return impostors[i].cause;
  return NULL;
}
