// Writes each tensor of an image under its key, row-major and in the element type that the model
// gives it. Wider elements come first, so that all are aligned although safetensors has no gaps.
// Raw bytes are written as U8, and the metadata keeps their format, so that they can be packed
// again.
#include "pack/pack.h"

#ifdef SHAPEC_HAVE_JANSSON

#include "pack/stream.h"
#include "support/output.h"

#include <errno.h>
#include <jansson.h>
#include <shape/detail/algebra.h>
#include <shape/detail/traits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  const char *key, *path;
  const type *tensor;
  int64_t offset;
  file_shape shape;
  const char *raw;
} entry;

typedef struct {
  pool memory;
  diagnostics report;
  const void *model;
  LIST(entry *) entries;
  map by_key;
  int64_t bytes; // of all entries
} unpacker;

static int element_bytes(const entry *e) {
  return shape_dtype_bytes(e->tensor->dtype);
}

// `key` and `path` last only for the visit.
static entry entry_of(const leaf *found) {
  return (entry){
      found->key,          found->path, found->tensor, found->offset, match_file_shape(found),
      found->declared->raw};
}

static void put_entry(const unpacker *u, sink *to, const entry *e, shape_dtype dtype) {
  const type *t = e->tensor;
  shape_tensor source = {(char *)(uintptr_t)u->model + e->offset, t->dtype, true, t->layout};
  shape_layout row_major;
  shape_layout_arrange(&row_major, t->layout.extent, t->layout.rank, NULL, NULL);
  if (t->count) stream_tensor(to, &source, dtype, &row_major, STREAM_WINDOW_BYTES);
}

static uint64_t checksum_as(const unpacker *u, const entry *e, shape_dtype dtype) {
  shape_checksum sum;
  shape_checksum_start(&sum);
  put_entry(u, &(sink){.sum = &sum}, e, dtype);
  return shape_checksum_value(&sum);
}

// Whether packing `kept` would give `other` back.
static bool stands_for(const unpacker *u, const entry *kept, const entry *other) {
  const file_shape *a = &kept->shape, *b = &other->shape;
  shape_dtype dtype = other->tensor->dtype;
  return shape_stored_agree(a->extent, a->rank, b->extent, b->rank, false) &&
         checksum_as(u, kept, dtype) == checksum_as(u, other, dtype);
}

// Of tensors that share a key, the first with the widest elements is kept.
static bool add_entry(const leaf *found, void *context) {
  unpacker *u = context;
  entry *added = POOL_NEW(&u->memory, entry);
  *added = entry_of(found);
  added->key = pool_format(&u->memory, "%s", found->key);
  added->path = pool_format(&u->memory, "%s", found->path);
  entry *kept = map_add(&u->by_key, &u->memory, added->key, added);
  if (!kept)
    LIST_PUSH(&u->memory, u->entries, added);
  else if (element_bytes(added) > element_bytes(kept))
    *kept = *added;
  else if (!kept->raw && kept->tensor->dtype == SHAPE_U8)
    kept->raw = added->raw;
  return true;
}

static bool check_leaf(const leaf *found, void *context) {
  unpacker *u = context;
  const entry *kept = map_get(&u->by_key, found->key);
  const entry own = entry_of(found);
  location where = found->declared->where;
  if (strcmp(found->key, "__metadata__") == 0)
    diagnostics_error(&u->report, where, "safetensors keeps the key \"__metadata__\" for itself");
  else if (strcmp(kept->path, found->path) != 0 && !stands_for(u, kept, &own))
    diagnostics_error(&u->report, where,
                      "'%s' and '%s' differ, but share the key %s, which a file can hold only once",
                      kept->path, found->path, weight_quote(&u->memory, found->key));
  return !diagnostics_are_full(&u->report);
}

static int compare_entries(const void *left, const void *right) {
  const entry *a = *(entry *const *)left, *b = *(entry *const *)right;
  if (element_bytes(a) != element_bytes(b)) return element_bytes(b) - element_bytes(a);
  if (a->offset != b->offset) return a->offset < b->offset ? -1 : 1;
  return strcmp(a->key, b->key);
}

static json_t *describe_entry(unpacker *u, const entry *e, int64_t begin) {
  const type *t = e->tensor;
  json_t *extents = json_array();
  for (int i = 0; i < e->shape.rank; i++)
    if (json_array_append_new(extents, json_integer(e->shape.extent[i])) != 0) out_of_memory();
  return json_pack("{s:s, s:o, s:[II]}", "dtype",
                   emit_upper(&(emitter){.memory = &u->memory}, shape_dtype_name(t->dtype)),
                   "shape", extents, "data_offsets", (json_int_t)begin, (json_int_t)u->bytes);
}

static void add_raw_formats(unpacker *u, json_t *header) {
  json_t *metadata = json_object();
  for (size_t i = 0; i < u->entries.count; i++) {
    const entry *e = u->entries.items[i];
    if (!e->raw) continue;
    const char *label = pool_format(&u->memory, RAW_LABEL_PREFIX "%s", e->raw);
    if (json_object_set_new(metadata, e->key, json_string(label)) != 0) out_of_memory();
  }
  if (json_object_size(metadata) && json_object_set(header, "__metadata__", metadata) != 0)
    out_of_memory();
  json_decref(metadata);
}

// Counts the entries' bytes. The caller frees the result, which is NULL if they are too many.
static char *make_header(unpacker *u) {
  json_t *header = json_object();
  add_raw_formats(u, header);
  for (size_t i = 0; i < u->entries.count && u->bytes >= 0; i++) {
    const entry *e = u->entries.items[i];
    int64_t begin = u->bytes;
    u->bytes = shape_checked_add(begin, shape_span_bytes(e->tensor->count, e->tensor->dtype, 1));
    if (json_object_set_new(header, e->key, describe_entry(u, e, begin)) != 0) out_of_memory();
  }
  char *json = json_dumps(header, JSON_COMPACT);
  json_decref(header);
  if (!json) out_of_memory();
  if (u->bytes >= 0 && strlen(json) <= FORMAT_MAX_JSON_BYTES) return json;
  free(json);
  return NULL;
}

static bool write_file(const unpacker *u, const char *header, const char *path) {
  output out;
  if (!output_open(&out, path)) return false;
  uint64_t padded = (strlen(header) + 7) / 8 * 8;
  sink_put(&(sink){.stream = out.stream, .little_only = true}, &padded, 8, 8);
  fprintf(out.stream, "%-*s", (int)padded, header);
  sink to = {.stream = out.stream, .little_only = true};
  sink_show_progress(&to, "unpacking", u->bytes);
  for (size_t i = 0; i < u->entries.count; i++)
    put_entry(u, &to, u->entries.items[i], u->entries.items[i]->tensor->dtype);
  sink_hide_progress(&to);
  return output_commit(&out);
}

// Stops at the first tensor of a packed type.
static bool check_not_packed(const leaf *found, void *context) {
  unpacker *u = context;
  if (!shape_dtype_is_packed(found->tensor->dtype)) return true;
  diagnostics_error(&u->report, found->declared->where,
                    "cannot unpack '%s': it is %s, and safetensors has no packed element types",
                    found->path, shape_dtype_name(found->tensor->dtype));
  return false;
}

static bool unpack_model(unpacker *u, const type *model, const char *path) {
  leaves_walk(model, check_not_packed, u);
  if (u->report.errors) return false;
  leaves_walk(model, add_entry, u);
  leaves_walk(model, check_leaf, u);
  if (u->report.errors) return false;
  if (u->entries.count) qsort(u->entries.items, u->entries.count, sizeof(entry *), compare_entries);
  char *header = make_header(u);
  if (!header)
    diagnostics_error(&u->report, model->id.where, "'%s' is too large for a safetensors file",
                      model->id.name);
  bool ok = header && write_file(u, header, path);
  free(header);
  return ok;
}

static const char *explain(shape_status status) {
  if (status != SHAPE_IO_ERROR) return shape_status_text(status);
  return errno == ENODEV ? "this cannot be mapped; an image must be a regular file"
                         : strerror(errno);
}

bool unpack_write(const type *model, const char *image_path, const char *path) {
  const shape_image_type image = pack_image_type(model);
  unpacker u = {.report = diagnostics_for_terminal()};
  shape_file file = {0};
  shape_status status = shape_image_map(&u.model, &image, &file, image_path);
  if (!status) status = shape_image_verify(file.data, file.bytes);
  if (status) diagnostics_error(&u.report, (location){0}, "%s: %s", image_path, explain(status));
  bool ok = !status && unpack_model(&u, model, path);
  shape_file_close(&file);
  pool_free(&u.memory);
  return ok;
}

#else

bool unpack_write(const type *model, const char *image_path, const char *path) {
  (void)model, (void)image_path, (void)path;
  diagnostics report = diagnostics_for_terminal();
  diagnostics_error(&report, (location){0},
                    "writing safetensors needs jansson, and this shapec was built without it; "
                    "install libjansson-dev and build shapec again");
  return false;
}

#endif
