// Binding walks a model's tables three times, as for `blk[LAYERS] : { norm : f32[i: DIM]; }`:
//
//   learn     blk.0.norm has 64 elements, so DIM is 64; blk.4.norm is the last, so LAYERS is 5
//   require   each of blk.0.norm to blk.4.norm is there
//   point     each is f32[64], and its handle is set
//
// Keys are required before any shape is compared, since a size that a missing key would have given
// makes other members' shapes look wrong. The model and the sizes are built in copies, so that a
// failure leaves the caller's as they were.
#include "bind_keys.h"

#include <shape/detail/traits.h>

enum {
  STRUCT_ALIGN = 16,
  MOST_ELEMENTS = 1000000 // of an array; only one that needs no weights could have more
};

typedef struct binder {
  const shape_weights *files;
  const shape_bind_sizes *sizes_table;
  int64_t *sizes, *trial_sizes;
  key_text *key;
  chain scratch; // is freed at the end
  chain arrays;  // is the catalog's after a success
} binder;

static void *allocate(binder *b, chain *owner, size_t count, size_t size, size_t align) {
  allocation *made = shape_allocate(count, size, align);
  if (!made) {
    shape_catalog_report(b->files, SHAPE_NO_MEMORY, b->files->path, "out of memory");
    return NULL;
  }
  shape_chain_add(owner, made);
  return made->data;
}

// `model` is NULL for a tensor's handle.
static size_t struct_align(const shape_bind_model *model) {
  return model && model->align > STRUCT_ALIGN ? model->align : STRUCT_ALIGN;
}

// Sizes

// As in " (dim = 64, heads = 8)"; empty if there are no sizes.
static message list_sizes(const binder *b) {
  message list = {0};
  for (int i = 0; i < b->sizes_table->count; i++)
    shape_message_add(&list, "%s%s = %" PRId64, i ? ", " : " (", b->sizes_table->size[i].name,
                      b->sizes[i]);
  if (list.length) shape_message_add(&list, ")");
  return list;
}

// `path` is the member that they do not suit, or NULL for the constants of the model's file.
static shape_status fail_on_sizes(binder *b, shape_status status, const bind_path *path) {
  const char *cause = status == SHAPE_MISMATCH
                          ? "a division is by 0 or is inexact, or a fixed constant differs"
                          : shape_status_text(status);
  if (!path)
    return shape_catalog_report(b->files, status, b->files->path, "%s for the sizes%s", cause,
                                list_sizes(b).text);
  return shape_catalog_report(b->files, status, b->files->path, "%s: %s for the sizes%s",
                              QUOTED(shape_key_write(b->key, path, 0)), cause, list_sizes(b).text);
}

static shape_status take_fixed_sizes(binder *b) {
  for (int i = 0; i < b->sizes_table->count; i++) {
    const shape_bind_size *size = &b->sizes_table->size[i];
    if (!size->is_fixed) continue;
    if (b->sizes[i] != 0 && b->sizes[i] != size->value)
      return shape_catalog_report(b->files, SHAPE_MISMATCH, b->files->path,
                                  "%s is %" PRId64 ", but this program was built for %" PRId64,
                                  size->name, b->sizes[i], size->value);
    b->sizes[i] = size->value;
  }
  return SHAPE_OK;
}

// The size of that number, unless it is known already or the number is 0.
static int64_t *unknown_size(const binder *b, int number) {
  if (number == 0 || b->sizes_table->size[number - 1].is_fixed) return NULL;
  return b->sizes[number - 1] == 0 ? &b->sizes[number - 1] : NULL;
}

// `path` is a WHOLE_ARRAY, or a member that is no array.
static shape_status count_elements(binder *b, const bind_path *path, int64_t *count) {
  const shape_bind_member *member = path->member;
  shape_status status = SHAPE_OK;
  *count = member->count;
  if (!member_is_array(member))
    *count = 1;
  else if (member->size_of_count)
    *count = b->sizes[member->size_of_count - 1];
  else if (member->count_of)
    status = member->count_of(count, b->sizes);
  if (status == SHAPE_OK && *count < 0) status = SHAPE_NEGATIVE;
  return status == SHAPE_OK ? status : fail_on_sizes(b, status, path);
}

// Shapes

static const shape_bind_shape *shape_in_files(const shape_bind_member *member) {
  return member->from ? member->from : &member->tensor->shape;
}

static bool takes_raw_bytes(const shape_bind_tensor *wanted, const stored_tensor *stored) {
  return stored->type->raw && !wanted->takes_any_dtype && wanted->dtype == SHAPE_U8;
}

// The stored tensor's shape, in the elements that the member has.
static format_shape offered_shape(const shape_bind_tensor *wanted, const stored_tensor *stored) {
  format_shape own = {0}, bytes;
  for (int axis = 0; axis < stored->rank; axis++) format_add_extent(&own, stored->extents[axis]);
  if (!takes_raw_bytes(wanted, stored)) return own;
  shape_stored_shape(&bytes, stored->type, &own);
  return bytes;
}

static bool is_ggml(const stored_tensor *stored) {
  return stored->shard->format == FILE_GGUF;
}

// Learning

// Axes are paired from the innermost on, since ggml drops leading extents of 1.
static void learn_extents(binder *b, const bind_path *path) {
  const stored_tensor *stored = shape_key_find(b->key, b->files, path);
  if (!stored) return;
  const shape_bind_shape *wanted = shape_in_files(path->member);
  format_shape offered = offered_shape(path->member->tensor, stored);
  int dropped = wanted->rank - (int)offered.rank;
  if (dropped != 0 && !is_ggml(stored)) return;
  for (int axis = 0; axis < wanted->rank; axis++) {
    int64_t *size = unknown_size(b, wanted->size_of_axis[axis]);
    if (size) *size = axis < dropped ? 1 : offered.extent[axis - dropped];
  }
}

// An array's elements are alike, so its first tells all that it can.
static void learn(binder *b, const shape_bind_model *model, const bind_path *outer) {
  for (size_t i = 0; i < model->member_count; i++) {
    const shape_bind_member *member = &model->members[i];
    int64_t *count = unknown_size(b, member->size_of_count);
    if (count) shape_key_count(b->key, b->files, &(bind_path){member, WHOLE_ARRAY, outer}, count);
    const bind_path first = {member, 0, outer};
    if (member->model)
      learn(b, member->model, &first);
    else
      learn_extents(b, &first);
  }
}

// Requiring

static bool is_empty(const shape_bind_shape *shape, const int64_t *sizes) {
  shape_layout layout;
  int64_t count;
  return shape->layout(&layout, sizes) == SHAPE_OK &&
         shape_count(layout.extent, layout.rank, &count) == SHAPE_OK && count == 0;
}

// An empty tensor needs no weight, unless it is empty only for want of a size. To tell, the sizes
// that are still unknown are given a value that most divisions leave whole.
static bool needs_no_weight(const binder *b, const shape_bind_member *member) {
  enum { STAND_IN = 5040 };
  for (int i = 0; i < b->sizes_table->count; i++)
    b->trial_sizes[i] = unknown_size(b, i + 1) ? STAND_IN : b->sizes[i];
  return is_empty(&member->tensor->shape, b->sizes) &&
         is_empty(&member->tensor->shape, b->trial_sizes);
}

// Whether a weight of the member would tell a size that is still unknown.
static bool would_tell_size(const binder *b, const shape_bind_member *member) {
  for (size_t i = 0; member->model && i < member->model->member_count; i++)
    if (would_tell_size(b, &member->model->members[i])) return true;
  for (int axis = 0; member->tensor && axis < shape_in_files(member)->rank; axis++)
    if (unknown_size(b, shape_in_files(member)->size_of_axis[axis])) return true;
  return false;
}

static shape_status require_tensor(binder *b, const bind_path *path) {
  if (shape_key_find(b->key, b->files, path) || needs_no_weight(b, path->member)) return SHAPE_OK;
  message keys = {0};
  for (size_t choice = 0, choices = shape_key_choices(path); choice < choices; choice++)
    shape_message_add(&keys, "%s%s", choice ? " or " : "",
                      QUOTED(shape_key_write(b->key, path, choice)));
  return shape_catalog_report(b->files, SHAPE_NOT_FOUND, b->files->path, "there is no tensor %s",
                              keys.text);
}

// A size that is a count must be that of the files, as one that is an extent must.
static shape_status refuse_further_elements(binder *b, const bind_path *array, int64_t count) {
  int64_t in_files;
  const stored_tensor *last = shape_key_count(b->key, b->files, array, &in_files);
  if (in_files <= count) return SHAPE_OK;
  return shape_catalog_report(
      b->files, SHAPE_MISMATCH, last->shard->path,
      "tensor %s makes %s %" PRId64 ", but the model has %" PRId64, QUOTED(last->key),
      b->sizes_table->size[array->member->size_of_count - 1].name, in_files, count);
}

static shape_status require(binder *b, const shape_bind_model *model, const bind_path *outer);

static shape_status require_member(binder *b, bind_path path) {
  const shape_bind_member *member = path.member;
  int64_t count;
  shape_status status = count_elements(b, &path, &count);
  if (status == SHAPE_OK && member->size_of_count)
    status = refuse_further_elements(b, &path, count);

  // The files have no element of the array, and so cannot say what size one has.
  if (unknown_size(b, member->size_of_count) && would_tell_size(b, member)) count = 1;
  for (path.index = 0; status == SHAPE_OK && path.index < count; path.index++) {
    if (path.index == MOST_ELEMENTS) return fail_on_sizes(b, SHAPE_OVERFLOW, &path);
    status = member->model ? require(b, member->model, &path) : require_tensor(b, &path);
  }
  return status;
}

static shape_status require(binder *b, const shape_bind_model *model, const bind_path *outer) {
  shape_status status = SHAPE_OK;
  for (size_t i = 0; status == SHAPE_OK && i < model->member_count; i++)
    status = require_member(b, (bind_path){&model->members[i], WHOLE_ARRAY, outer});
  return status;
}

// Pointing

// As in: net.gguf: tensor "w" is Q4_0[64, 32], but the model has f32[64, 64] (dim = 64).
static shape_status fail_on_tensor(binder *b, shape_status status, const stored_tensor *stored,
                                   const shape_bind_member *member, const shape_layout *wanted,
                                   const char *detail) {
  const shape_bind_tensor *tensor = member->tensor;
  const char *dtype = tensor->takes_any_dtype ? "?" : shape_dtype_name(tensor->dtype);
  return shape_catalog_report(b->files, status, stored->shard->path,
                              "tensor %s is %s%s, but the model has %s%s%s%s", QUOTED(stored->key),
                              shape_stored_format(stored->type),
                              EXTENTS(stored->extents, stored->rank), dtype,
                              EXTENTS(wanted->extent, wanted->rank), detail, list_sizes(b).text);
}

static bool has_raw_format(const stored_tensor *stored, const char *wanted) {
  const char *format = stored->raw_label ? stored->raw_label : stored->type->raw;
  const char *suffix = stored->shard->is_big_endian ? BIG_ENDIAN_SUFFIX : "";
  return format && span_starts_with(span_of_string(wanted), format) &&
         strcmp(wanted + strlen(format), suffix) == 0;
}

static bool is_row_major(const shape_layout *layout) {
  shape_layout plain;
  return shape_layout_arrange(&plain, layout->extent, layout->rank, NULL, NULL) == SHAPE_OK &&
         shape_layout_equal(layout, &plain);
}

// Gives the element type that the member will have.
static shape_status check_tensor(binder *b, const bind_path *path, const stored_tensor *stored,
                                 shape_dtype *dtype) {
  const shape_bind_member *member = path->member;
  const shape_bind_tensor *tensor = member->tensor;
  shape_layout own, wanted;
  shape_status status = tensor->shape.layout(&own, b->sizes);
  if (status == SHAPE_OK) status = shape_in_files(member)->layout(&wanted, b->sizes);
  if (status != SHAPE_OK) return fail_on_sizes(b, status, path);

  bool has_dtype = shape_stored_dtype(stored, dtype);
  if (takes_raw_bytes(tensor, stored))
    *dtype = SHAPE_U8;
  else if (!has_dtype && tensor->takes_any_dtype)
    return fail_on_tensor(b, SHAPE_UNSUPPORTED, stored, member, &wanted,
                          ", and no element type has that format");
  if (member->raw && !has_raw_format(stored, member->raw)) {
    message detail = {0};
    shape_message_add(&detail, " raw(%s)", QUOTED(member->raw));
    return fail_on_tensor(b, SHAPE_MISMATCH, stored, member, &wanted, detail.text);
  }
  format_shape offered = offered_shape(tensor, stored);
  bool has_wanted_dtype = tensor->takes_any_dtype || *dtype == tensor->dtype;
  if (!has_wanted_dtype || !shape_stored_agree(offered.extent, (int)offered.rank, wanted.extent,
                                               wanted.rank, is_ggml(stored)))
    return fail_on_tensor(b, SHAPE_MISMATCH, stored, member, &wanted, "");

  int64_t own_count = 0, wanted_count = 0;
  shape_count(own.extent, own.rank, &own_count);
  shape_count(wanted.extent, wanted.rank, &wanted_count);
  if (own_count != wanted_count) return fail_on_tensor(b, SHAPE_MISMATCH, stored, member, &own, "");
  if (own_count && !is_row_major(&own))
    return fail_on_tensor(b, SHAPE_MISMATCH, stored, member, &own,
                          " in another layout, and binding never reorders");
  return SHAPE_OK;
}

static size_t alignment_of(const shape_bind_tensor *tensor, shape_dtype dtype) {
  int64_t own = shape_dtype_align(dtype);
  return (size_t)(tensor->align > own ? tensor->align : own);
}

static shape_status point_tensor(binder *b, const bind_path *path, void *field) {
  const shape_bind_tensor *tensor = path->member->tensor;
  stored_tensor *stored = shape_key_find(b->key, b->files, path);
  shape_dtype dtype = tensor->takes_any_dtype ? SHAPE_F32 : tensor->dtype;
  shape_status status = SHAPE_OK;
  void *data = NULL;
  if (stored) {
    status = check_tensor(b, path, stored, &dtype);
    if (status == SHAPE_OK)
      status = shape_stored_place(b->files, stored, dtype, alignment_of(tensor, dtype), &data);
  } else {
    data = allocate(b, &b->arrays, 0, 1, alignment_of(tensor, dtype));
    if (!data) status = SHAPE_NO_MEMORY;
  }
  if (status != SHAPE_OK) return status;
  status = tensor->point(field, data, dtype, b->sizes);
  return status == SHAPE_OK ? status : fail_on_sizes(b, status, path);
}

static shape_status point(binder *b, const shape_bind_model *model, const bind_path *outer,
                          char *fields);

static shape_status point_member(binder *b, bind_path path, char *field) {
  const shape_bind_member *member = path.member;
  int64_t count;
  shape_status status = count_elements(b, &path, &count);
  if (status != SHAPE_OK) return status;
  char *elements = field;
  if (member->storage == SHAPE_BIND_POINTER || member->storage == SHAPE_BIND_BOXED) {
    elements = allocate(b, &b->arrays, (size_t)count, member->bytes, struct_align(member->model));
    if (!elements) return SHAPE_NO_MEMORY;
    memcpy(field, &elements, sizeof elements);
  }
  for (path.index = 0; status == SHAPE_OK && path.index < count; path.index++) {
    char *element = elements + (size_t)path.index * member->bytes;
    status =
        member->model ? point(b, member->model, &path, element) : point_tensor(b, &path, element);
  }
  return status;
}

static shape_status point(binder *b, const shape_bind_model *model, const bind_path *outer,
                          char *fields) {
  shape_status status = SHAPE_OK;
  for (size_t i = 0; status == SHAPE_OK && i < model->member_count; i++) {
    const shape_bind_member *member = &model->members[i];
    status = point_member(b, (bind_path){member, WHOLE_ARRAY, outer}, fields + member->offset);
  }
  return status;
}

static shape_status settle_sizes(binder *b, const shape_bind_model *model) {
  shape_status status = take_fixed_sizes(b);
  if (status != SHAPE_OK) return status;
  learn(b, model, NULL);
  status = require(b, model, NULL);
  if (status != SHAPE_OK || !b->sizes_table->check) return status;
  status = b->sizes_table->check(b->sizes);
  return status == SHAPE_OK ? status : fail_on_sizes(b, status, NULL);
}

static shape_status bind_copies(binder *b, void *model, const shape_bind_model *table,
                                void *sizes) {
  size_t sizes_bytes = (size_t)b->sizes_table->count * sizeof *b->sizes;
  char *fields = allocate(b, &b->scratch, 1, table->bytes, struct_align(table));
  b->sizes = allocate(b, &b->scratch, 1, sizes_bytes, STRUCT_ALIGN);
  b->trial_sizes = allocate(b, &b->scratch, 1, sizes_bytes, STRUCT_ALIGN);
  b->key = allocate(b, &b->scratch, 1, sizeof *b->key, STRUCT_ALIGN);
  if (!fields || !b->sizes || !b->trial_sizes || !b->key) return SHAPE_NO_MEMORY;
  if (sizes) memcpy(b->sizes, sizes, sizes_bytes);

  shape_status status = settle_sizes(b, table);
  if (status == SHAPE_OK) status = point(b, table, NULL, fields);
  if (status != SHAPE_OK) return status;
  memcpy(model, fields, table->bytes);
  if (sizes) memcpy(sizes, b->sizes, sizes_bytes);
  shape_chain_move(&catalog_to_add_to(b->files)->bound, &b->arrays);
  return SHAPE_OK;
}

shape_status shape_bind(void *model, const shape_bind_model *model_table, void *sizes,
                        const shape_bind_sizes *sizes_table, const shape_weights *files) {
  shape_status status = shape_catalog_status(files);
  if (status != SHAPE_OK) return status;
  binder b = {.files = files, .sizes_table = sizes_table};
  if (model && (sizes || sizes_table->count == 0))
    status = bind_copies(&b, model, model_table, sizes);
  else
    status = shape_catalog_report(files, SHAPE_BAD_ARGUMENT, files->path,
                                  "the model or its sizes are NULL");
  shape_chain_free(&b.scratch);
  shape_chain_free(&b.arrays);
  if (status != SHAPE_OK) shape_catalog_share_report(files);
  return status;
}
