// NumPy's .npy, versions 1 to 3: a mark, a version, a length, and a Python dictionary of that
// length with the keys descr, fortran_order and shape. The one array follows.
//
// The array has no name, so its key comes from the path. An .npz archive keeps the key "a/b" in the
// file a/b.npy, and it is not known where it was unzipped: so x/a/b.npy answers to "b", "a/b" and
// "x/a/b". One of these is its key, and the others are its aliases.
#include "weights/format.h"

#include "file/file.h"
#include "support/unicode.h"

#include <shape/detail/algebra.h>

#include <string.h>

typedef struct npy_header {
  span descr;
  bool is_fortran, is_structured;
  format_shape shape;
} npy_header;

static void advance(span *rest, size_t count) {
  rest->bytes += count;
  rest->size -= count;
}

static void skip_spaces(span *rest) {
  while (rest->size && *rest->bytes && strchr(" \t\r\n", *rest->bytes)) advance(rest, 1);
}

static bool accept(span *rest, const char *token) {
  skip_spaces(rest);
  if (!span_starts_with(*rest, token)) return false;
  advance(rest, strlen(token));
  return true;
}

// Python 2 may have put `u` before a string and `L` after a number.
static bool read_string(span *rest, span *string) {
  accept(rest, "u");
  if (!accept(rest, "'") && !accept(rest, "\"")) return false;
  const unsigned char *end = memchr(rest->bytes, rest->bytes[-1], rest->size);
  if (!end) return false;
  *string = (span){rest->bytes, (size_t)(end - rest->bytes)};
  advance(rest, string->size + 1);
  return true;
}

// A number past 64 bits becomes INT64_MAX.
static bool read_number(span *rest, int64_t *number) {
  skip_spaces(rest);
  size_t before = rest->size;
  for (*number = 0; rest->size && *rest->bytes >= '0' && *rest->bytes <= '9'; advance(rest, 1)) {
    *number = shape_checked_add(shape_checked_multiply(*number, 10), *rest->bytes - '0');
    if (*number < 0) *number = INT64_MAX;
  }
  return rest->size < before;
}

static bool read_shape(span *rest, format_shape *shape) {
  shape->rank = 0;
  if (!accept(rest, "(")) return false;
  for (int64_t extent; read_number(rest, &extent);) {
    format_add_extent(shape, extent);
    accept(rest, "L");
    if (!accept(rest, ",")) break;
  }
  return accept(rest, ")");
}

static bool read_dictionary(span rest, npy_header *header) {
  bool has_descr = false, has_order = false, has_shape = false;
  if (!accept(&rest, "{")) return false;
  for (span key; read_string(&rest, &key);) {
    bool ok = accept(&rest, ":");
    if (ok && span_equals(key, "descr")) {
      header->is_structured = accept(&rest, "[") || accept(&rest, "(");
      ok = has_descr = !header->is_structured && read_string(&rest, &header->descr);
    } else if (ok && span_equals(key, "fortran_order")) {
      header->is_fortran = accept(&rest, "True");
      ok = has_order = header->is_fortran || accept(&rest, "False");
    } else {
      ok = has_shape = ok && span_equals(key, "shape") && read_shape(&rest, &header->shape);
    }
    if (!ok) return false;
    if (!accept(&rest, ",")) break;
  }
  return accept(&rest, "}") && has_descr && has_order && has_shape;
}

static bool find_native_type(span code, element_type *type) {
  static const char *const codes[] = {
      [SHAPE_F16] = "f2", [SHAPE_F32] = "f4", [SHAPE_F64] = "f8", [SHAPE_I8] = "i1",
      [SHAPE_I16] = "i2", [SHAPE_I32] = "i4", [SHAPE_I64] = "i8", [SHAPE_U8] = "u1",
      [SHAPE_U16] = "u2", [SHAPE_U32] = "u4", [SHAPE_U64] = "u8", [SHAPE_BOOL] = "b1"};
  for (size_t i = 0; i < COUNT_OF(codes); i++) {
    if (!codes[i] || !span_equals(code, codes[i])) continue;
    *type = (element_type)NATIVE_TYPE((shape_dtype)i, shape_dtype_bytes((shape_dtype)i));
    return true;
  }
  return false;
}

// `code` is a kind and a size, as in "c8". Returns the bytes of the words that have a byte order,
// or 0 if there is no such type.
static int find_type(weight_file *file, span code, element_type *type) {
  if (find_native_type(code, type)) return (int)type->bytes;
  if (!code.size) return 0;
  span rest = {code.bytes + 1, code.size - 1};
  int64_t size;
  if (!read_number(&rest, &size) || size > INT32_MAX) return 0;
  unsigned char kind = code.bytes[0];
  bool is_time = (kind == 'M' || kind == 'm') && size == 8;
  if (rest.size && !(is_time && accept(&rest, "["))) return 0;

  *type = (element_type)RAW_TYPE(NULL, 1, size);
  if (kind == 'c' && (size == 8 || size == 16 || size == 24 || size == 32)) {
    type->raw = pool_format(&file->memory, "complex%d", (int)size * 8);
    return (int)size / 2;
  }
  if (kind == 'f' && (size == 12 || size == 16)) {
    type->raw = "longdouble";
    return (int)size;
  }
  if (is_time) {
    type->raw = kind == 'M' ? "datetime64" : "timedelta64";
    return 8;
  }
  if (kind == 'U') {
    *type = (element_type)RAW_TYPE("UTF-32 text", 1, 4 * size);
    return 4;
  }
  if (kind != 'S' && kind != 'V') return 0;
  type->raw = kind == 'S' ? "bytes" : NPY_VOID;
  return 1;
}

// The path from the byte `start` on, without its extension and with '/' between its parts.
static span key_from(weight_file *file, size_t start) {
  const char *name = file->path + shape_path_folder_length(file->path), *dot = strrchr(name, '.');
  const char *end = dot && dot != name ? dot : name + strlen(name);
  char *key = pool_copy(&file->memory, file->path + start, (size_t)(end - file->path) - start);
  for (char *letter = key; *letter; letter++)
    if (shape_path_is_separator(*letter)) *letter = '/';
  return span_of_string(key);
}

static bool is_utf8(const char *string) {
  for (const char *end = string + strlen(string); string < end;)
    if (unicode_next(&string, end) == UNICODE_INVALID) return false;
  return true;
}

// Where the folder before the byte `start` begins; `start` itself if no folder is named there.
static size_t outer_start(const char *path, size_t start) {
  if (start == 0) return 0;
  size_t outer = start - 1;
  while (outer > 0 && !shape_path_is_separator(path[outer - 1])) outer--;
  span folder = {(const unsigned char *)path + outer, start - 1 - outer};
  bool is_named = folder.size && !span_equals(folder, ".") && !span_equals(folder, "..");
  return is_named ? outer : start;
}

void npy_rename(weight_file *file, size_t start) {
  weight *item = file->weights.items[0];
  size_t at = shape_path_folder_length(file->path);
  for (size_t outer; (outer = outer_start(file->path, at)) != at; at = outer) {
    const char *key = (const char *)key_from(file, outer).bytes;
    bool is_key = outer >= start && is_utf8(key);
    LIST_PUSH(&file->memory, file->aliases, is_key ? item->key : key);
    if (is_key) item->key = key;
  }
  map_add(&file->by_key, &file->memory, item->key, item);
}

static bool add_array(weight_file *file, const npy_header *header, uint64_t offset) {
  span code = header->descr;
  bool is_big_endian = accept(&code, ">");
  if (!is_big_endian && !accept(&code, "<") && !accept(&code, "|")) accept(&code, "=");
  if (span_starts_with(code, "O"))
    return format_fail(file, "it holds pickled Python objects, which shapec does not read");
  element_type type;
  int word_bytes = find_type(file, code, &type);
  if (!word_bytes) {
    const char *descr = format_name(file, header->descr);
    return descr && format_fail(file, "unknown descr %s", weight_quote(&file->memory, descr));
  }
  const char *key = format_name(file, key_from(file, shape_path_folder_length(file->path)));
  weight *item = format_add_weight(file, key, &type, &header->shape);
  if (!item) return false;
  item->source->word_bytes = word_bytes;
  item->source->is_big_endian = is_big_endian;
  item->source->fortran_rank = header->is_fortran ? (int)header->shape.rank : 0;
  if (!format_store_at(file, item, offset, (uint64_t)item->bytes)) return false;
  format_note_extra(file, "bytes after the array",
                    file->size - (size_t)offset - (size_t)item->bytes);
  return true;
}

bool npy_read(weight_file *file) {
  span start, length, dictionary;
  if (!format_span(file, 0, 8, "the header", &start)) return false;
  if (!span_starts_with(start, "\x93NUMPY"))
    return format_fail(file, "not an npy file: it does not begin with \\x93NUMPY");
  int major = start.bytes[6], minor = start.bytes[7];
  if (major < 1 || major > 3 || minor)
    return format_fail(file, "npy version %d.%d is not supported; 1.0 to 3.0 are", major, minor);
  if (!format_span(file, 8, major == 1 ? 2 : 4, "the header", &length) ||
      !format_span(file, 8 + length.size, format_integer(length.bytes, length.size, false),
                   "the header", &dictionary))
    return false;
  npy_header header = {0};
  if (read_dictionary(dictionary, &header))
    return add_array(file, &header, 8 + length.size + dictionary.size);
  return format_fail(file,
                     header.is_structured
                         ? "structured arrays are not supported; save each field by itself"
                         : "its header is not a dictionary of descr, fortran_order and shape");
}
