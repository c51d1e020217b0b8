// Binding walks a model's tables three times, as for `blk[LAYERS] : { norm : f32[i: DIM]; }`:
//
//   learn     blk.0.norm has 64 elements, so DIM is 64; blk.4.norm is the last, so LAYERS is 5
//   require   each of blk.0.norm to blk.4.norm is there
//   point     each is f32[64], and its handle is set
//
// Keys are required before any shape is compared, since a size that a missing key would have given
// makes other members' shapes look wrong. The model and the sizes are built in copies, so that a
// failure leaves the caller's as they were.
#include "binder.h"

#include <shape/detail/traits.h>

enum { STRUCT_ALIGN = 16 };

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
    status = shape_binder_check_tensor(b, path, stored, &dtype);
    if (status == SHAPE_OK)
      status = shape_stored_place(b->files, stored, dtype, alignment_of(tensor, dtype), &data);
  } else {
    data = allocate(b, &b->arrays, 0, 1, alignment_of(tensor, dtype));
    if (!data) status = SHAPE_NO_MEMORY;
  }
  if (status != SHAPE_OK) return status;
  status = tensor->point(field, data, dtype, b->sizes);
  return status == SHAPE_OK ? status : shape_binder_fail_on_sizes(b, status, path);
}

static shape_status point(binder *b, const shape_bind_model *model, const bind_path *outer,
                          char *fields);

static shape_status point_member(binder *b, bind_path path, char *field) {
  const shape_bind_member *member = path.member;
  int64_t count;
  shape_status status = shape_binder_count(b, &path, &count);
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
  if (model->read_only_flag) *(bool *)(fields + model->read_only_flag) = true;
  shape_status status = SHAPE_OK;
  for (size_t i = 0; status == SHAPE_OK && i < model->member_count; i++) {
    const shape_bind_member *member = &model->members[i];
    status = point_member(b, (bind_path){member, WHOLE_ARRAY, outer}, fields + member->offset);
  }
  return status;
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

  shape_status status = shape_binder_settle_sizes(b, table);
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
