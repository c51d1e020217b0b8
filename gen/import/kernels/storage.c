#include "import/kernels/storage.h"

#include "network/moves.h"

#include <string.h>

// The placement of a tensor's source that gives the tensor this one. False if there is none.
static bool to_source(const net_tensor *tensor, const placement *place, placement *result) {
  if (tensor->origin == NET_RESHAPED)
    return placement_reshaped(place, &tensor->source->form, result);
  if (tensor->origin != NET_TRANSPOSED) return false;
  int back[SHAPE_MAX_RANK];
  for (int axis = 0; axis < tensor->form.rank; axis++) back[tensor->source_axis[axis]] = axis;
  *result = placement_permuted(place, back);
  return true;
}

// The other way round.
static bool from_source(const net_tensor *tensor, const placement *place, placement *result) {
  if (tensor->origin == NET_RESHAPED) return placement_reshaped(place, &tensor->form, result);
  *result = placement_permuted(place, tensor->source_axis);
  return true;
}

static bool has_source(const net_tensor *tensor) {
  return tensor->origin == NET_RESHAPED || tensor->origin == NET_TRANSPOSED;
}

void storage_wish(storage *s, const net_tensor *tensor, const placement *place) {
  tensor_storage *stored = &s->tensors[tensor->index];
  if (stored->wish || tensor->origin == NET_CONSTANT) return;
  stored->wish = POOL_NEW(s->file->memory, placement);
  *stored->wish = *place;
  if (!has_source(tensor)) return;
  placement earlier;
  if (!to_source(tensor, place, &earlier)) earlier = placement_row_major(&tensor->source->form);
  storage_wish(s, tensor->source, &earlier);
}

holding storage_add(storage *s, const net_tensor *tensor, const char *name, placement place) {
  placement_name_axes(s->file->memory, &place);
  holding held = {draft_add_member(s->file, name, &place), place};
  storage_share(s, tensor, held);
  return held;
}

void storage_share(storage *s, const net_tensor *tensor, holding held) {
  LIST_PUSH(s->file->memory, s->tensors[tensor->index].holdings, held);
}

draft_member *storage_member(storage *s, holding *held, const char *words) {
  placement_name_axes(s->file->memory, &held->place);
  return draft_member_as(s->file, held->family, words, &held->place);
}

copy_source storage_source(storage *s, holding held, const char *words) {
  draft_member *found = storage_member(s, &held, words);
  return (copy_source){found, .place = held.place};
}

holding storage_find(storage *s, const net_tensor *tensor) {
  if (!has_source(tensor)) return s->tensors[tensor->index].holdings.items[0];
  holding held = storage_find(s, tensor->source), result = {.family = held.family};
  if (from_source(tensor, &held.place, &result.place)) return result;
  const placement in_file_order = placement_row_major(&tensor->source->form);
  held = storage_obtain(s, tensor->source, &in_file_order);
  result.family = held.family;
  from_source(tensor, &held.place, &result.place);
  return result;
}

// The wanted placement, with the held one's names unless it has all its own.
static placement with_names(const placement *wanted, const placement *held) {
  placement place = *wanted;
  if (!placement_has_names(wanted)) memcpy(place.axes, held->axes, sizeof place.axes);
  return place;
}

// A copy is made as near to the writer as it can be, where every reader will find it.
holding storage_obtain(storage *s, const net_tensor *tensor, const placement *wanted) {
  placement of_source, derived;
  if (to_source(tensor, wanted, &of_source)) {
    holding held = storage_obtain(s, tensor->source, &of_source);
    from_source(tensor, &held.place, &derived);
    return (holding){held.family, with_names(wanted, &derived)};
  }
  const tensor_storage *stored = &s->tensors[tensor->index];
  for (size_t i = 0; i < stored->holdings.count; i++) {
    const holding *held = &stored->holdings.items[i];
    if (placement_serves(&held->place, wanted))
      return (holding){held->family, with_names(wanted, &held->place)};
  }
  holding found = storage_find(s, tensor);
  if (placement_serves(&found.place, wanted))
    return (holding){found.family, with_names(wanted, &found.place)};

  pool *memory = s->file->memory;
  const char *name =
      draft_member_name(s->file, pool_format(memory, "reorder_%zu", s->copy_count++));
  copy_source source = storage_source(s, found, pool_format(memory, "%s_input", name));
  holding copy = storage_add(s, tensor, name, with_names(wanted, &source.place));
  net_piece whole = net_whole_piece(tensor);
  storage_copy(s, &source, &whole, &copy, NULL, name);
  return copy;
}

// The arguments of each view step that a piece needs. The steps are applied in this order.
enum { SLICE, FLIP, EVERY, AT, BROADCAST, RENAME, VIEW_STEP_COUNT };

typedef struct view_recipe {
  text arguments[VIEW_STEP_COUNT];
} view_recipe;

static text *next_argument(view_recipe *recipe, int step) {
  text_separate(&recipe->arguments[step], ", ");
  return &recipe->arguments[step];
}

static const char *finish_recipe(pool *memory, const char *type_name, view_recipe *recipe) {
  static const char *const names[] = {"slice", "flip", "every", "at", "broadcast", "rename"};
  text out = {0};
  text_add(&out, type_name);
  for (int step = 0; step < VIEW_STEP_COUNT; step++) {
    const char *arguments = text_finish(&recipe->arguments[step], memory);
    if (*arguments) text_format(&out, ".%s(%s)", names[step], arguments);
  }
  return text_finish(&out, memory);
}

static void add_range(view_recipe *recipe, const char *axis_name, int64_t begin, int64_t end,
                      int64_t extent) {
  if (begin == 0 && end == extent) return;
  text_format(next_argument(recipe, SLICE), "%s: %lld..%lld", axis_name, (long long)begin,
              (long long)end);
}

static void select_on_axis(view_recipe *recipe, const placement *from, const net_piece *piece,
                           int axis) {
  const char *name = from->axes[axis];
  long long first = piece->start[axis], count = piece->count[axis];
  long long step = count > 1 ? piece->step[axis] : 1, last = first + (count - 1) * step;
  if (step == 0) {
    text_format(next_argument(recipe, AT), "%s: %lld", name, first);
    text_format(next_argument(recipe, BROADCAST), "%s: %lld", name, count);
    return;
  }
  long long lowest = first, highest = last;
  if (step < 0) {
    text_add(next_argument(recipe, FLIP), name);
    lowest = last;
    highest = first;
    step = -step;
  }
  add_range(recipe, name, lowest, highest + 1, from->layout.extent[axis]);
  if (step > 1) text_format(next_argument(recipe, EVERY), "%s: %lld", name, step);
}

static const char *source_side(storage *s, const copy_source *source, const net_piece *piece,
                               const placement *to) {
  const placement *from = &source->place;
  view_recipe recipe = {0};
  for (int axis = 0; axis < from->layout.rank; axis++) {
    select_on_axis(&recipe, from, piece, axis);
    if (strcmp(from->axes[axis], to->axes[axis]) != 0)
      text_format(next_argument(&recipe, RENAME), "%s: %s", to->axes[axis], from->axes[axis]);
  }
  const char *type_name =
      source->member ? source->member->type : draft_tensor(s->file, from, IN_TENSOR_ORDER);
  return finish_recipe(s->file->memory, type_name, &recipe);
}

static const char *target_side(pool *memory, const net_piece *piece, const holding *target) {
  const placement *to = &target->place;
  view_recipe recipe = {0};
  for (int axis = 0; axis < to->layout.rank; axis++)
    add_range(&recipe, to->axes[axis], piece->target[axis],
              piece->target[axis] + piece->count[axis], to->layout.extent[axis]);
  return finish_recipe(memory, target->family->type, &recipe);
}

static const char *pad_attribute(pool *memory, const net_piece *piece, const placement *to) {
  text starts = {0};
  for (int axis = 0; axis < to->layout.rank; axis++) {
    if (piece->count[axis] == to->layout.extent[axis]) continue;
    text_separate(&starts, ", ");
    text_format(&starts, "%s: %lld", to->axes[axis], (long long)piece->target[axis]);
  }
  return pool_format(memory, " pad(%s)", text_finish(&starts, memory));
}

void storage_copy(storage *s, const copy_source *source, const net_piece *piece,
                  const holding *target, const char *fill, const char *words) {
  pool *memory = s->file->memory;
  const char *from = source_side(s, source, piece, &target->place);
  const char *to = fill ? target->family->type : target_side(memory, piece, target);
  const char *attributes = fill ? pad_attribute(memory, piece, &target->place) : "";
  draft_step step = {.callee = draft_conversion(s->file, attributes, from, to)};
  if (source->member)
    LIST_PUSH(memory, step.reads, source->member);
  else
    LIST_PUSH(memory, step.arguments, pool_format(memory, "src: %s", source->weight));
  if (fill) LIST_PUSH(memory, step.arguments, pool_format(memory, "fill: %s", fill));
  LIST_PUSH(memory, step.writes, target->family);
  draft_add_step(s->file, words, &step);
}
