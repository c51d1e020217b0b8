// The first two walks of binding: learning the sizes, and requiring the keys.
#include "binder.h"

enum { MOST_ELEMENTS = 1000000 }; // of an array; only one that needs no weights could have more

message shape_binder_list_sizes(const binder *b) {
  message list = {0};
  for (int i = 0; i < b->sizes_table->count; i++)
    shape_message_add(&list, "%s%s = %" PRId64, i ? ", " : " (", b->sizes_table->size[i].name,
                      b->sizes[i]);
  if (list.length) shape_message_add(&list, ")");
  return list;
}

shape_status shape_binder_fail_on_sizes(binder *b, shape_status status, const bind_path *path) {
  const char *cause = status == SHAPE_MISMATCH
                          ? "a division is by 0 or is inexact, or a fixed constant differs"
                          : shape_status_text(status);
  return shape_catalog_report(b->files, status, b->files->path, "%s: %s for the sizes%s",
                              QUOTED(shape_key_write(b->key, path, 0)), cause,
                              shape_binder_list_sizes(b).text);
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

shape_status shape_binder_count(binder *b, const bind_path *path, int64_t *count) {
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
  return status == SHAPE_OK ? status : shape_binder_fail_on_sizes(b, status, path);
}

// Axes are paired from the innermost on, since ggml drops leading extents of 1.
static void learn_extents(binder *b, const bind_path *path) {
  const stored_tensor *stored = shape_key_find(b->key, b->files, path);
  if (!stored) return;
  const shape_bind_shape *wanted = shape_in_files(path->member);
  format_shape offered = shape_binder_offered_shape(path->member->tensor, stored);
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
  shape_status status = shape_binder_count(b, &path, &count);
  if (status == SHAPE_OK && member->size_of_count)
    status = refuse_further_elements(b, &path, count);

  // The files have no element of the array, and so cannot say what size one has.
  if (unknown_size(b, member->size_of_count) && would_tell_size(b, member)) count = 1;
  for (path.index = 0; status == SHAPE_OK && path.index < count; path.index++) {
    if (path.index == MOST_ELEMENTS) return shape_binder_fail_on_sizes(b, SHAPE_OVERFLOW, &path);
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

shape_status shape_binder_settle_sizes(binder *b, const shape_bind_model *model) {
  shape_status status = take_fixed_sizes(b);
  if (status != SHAPE_OK) return status;
  learn(b, model, NULL);
  return require(b, model, NULL);
}
