#include "import/kernels/draft.h"

#include "weights/format.h"

#include <string.h>

#define LINE_WIDTH 100

static const name_request declaration_name = {NAME_DECLARATION, "", NULL};

static const char *remember(draft *d, map *names, const char *identity, const char *name) {
  map_add(names, d->memory, identity, (void *)(uintptr_t)name);
  return name;
}

const char *draft_tensor(draft *d, const placement *place, axis_listing listing) {
  const char *body = placement_type(d->memory, place, listing);
  const char *name = map_get(&d->tensor_names, body);
  if (name) return name;
  const char *words = placement_summary(d->memory, place, listing);
  // Types that differ only in their axes are told apart by the initials of those.
  if (names_try(&d->writer.names, &declaration_name, names_identifier(d->memory, words))) {
    name = names_identifier(d->memory, words);
  } else {
    char initials[SHAPE_MAX_RANK + 1] = {0};
    for (int i = 0; i < place->layout.rank; i++)
      initials[i] = *place->axes[listing == IN_MEMORY_ORDER ? place->arrangement.order[i] : i];
    name = names_take(&d->writer.names, &declaration_name,
                      pool_format(d->memory, "%s_%s", words, initials));
  }
  LIST_PUSH(d->memory, d->tensors, name);
  remember(d, &d->tensor_bodies, name, body);
  return remember(d, &d->tensor_names, body, name);
}

// Only the types that something uses are written.
static void use_tensor(draft *d, const char *name) {
  map_add(&d->used_tensors, d->memory, name, d);
}

// A side that is a plain type needs no view.
static const char *declare_side(draft *d, const char *conversion_name, const char *side,
                                const char *recipe) {
  use_tensor(d, pool_copy(d->memory, recipe, strcspn(recipe, ".")));
  if (!strchr(recipe, '.')) return recipe;
  const char *words = pool_format(d->memory, "%s_%s", conversion_name, side);
  const char *name = names_take(&d->writer.names, &declaration_name, words);
  text_format(&d->conversions, "view    %s = %s;\n", name, recipe);
  d->writer.declaration_count++;
  return name;
}

const char *draft_conversion(draft *d, const char *attributes, const char *from, const char *to) {
  const char *identity = pool_format(d->memory, "%s:%s->%s", attributes, from, to);
  const char *name = map_get(&d->conversion_names, identity);
  if (name) return name;
  name = names_take(&d->writer.names, &declaration_name,
                    pool_format(d->memory, "copy_%zu", d->conversion_count++));
  from = declare_side(d, name, "from", from);
  to = declare_side(d, name, "to", to);
  text_format(&d->conversions, "convert %s%s : %s -> %s;\n", name, attributes, from, to);
  d->writer.declaration_count++;
  return remember(d, &d->conversion_names, identity, name);
}

static weight_group *find_group(draft *d, const char *key, const char *model_words) {
  static const name_request request = {NAME_MEMBER, "weights", NULL};
  weight_group *group = map_get(&d->groups_by_key, key);
  if (group) return group;
  group = POOL_NEW(d->memory, weight_group);
  *group =
      (weight_group){names_take(&d->writer.names, &request, key), key, .model_words = model_words};
  map_add(&d->groups_by_key, d->memory, key, group);
  LIST_PUSH(d->memory, d->groups, group);
  return group;
}

const char *draft_weight(draft *d, const char *kind, const char *step, const char *field_name,
                         const net_tensor *constant, const placement *place) {
  const char *type_name = draft_tensor(d, place, IN_TENSOR_ORDER);
  const char *identity = pool_format(d->memory, "%zu %s", constant->constant->index, type_name);
  const char *path = map_get(&d->weight_paths, identity);
  if (path) return path;
  use_tensor(d, type_name);
  // The model is named after the extents of its first weight.
  const char *extents = strchr(placement_summary(d->memory, place, IN_TENSOR_ORDER), '_');
  weight_group *group = find_group(d, step, pool_format(d->memory, "%s%s", kind, extents));
  LIST_PUSH(d->memory, group->members, (import_line){field_name, .body = type_name});
  path = pool_format(d->memory, "weights.%s.%s", group->name, field_name);
  return remember(d, &d->weight_paths, identity, path);
}

void draft_quantisation(draft *d, const char *edge, int64_t count) {
  weight_group *group = find_group(d, edge, "quantisation");
  const char *axes = pool_format(d->memory, "[channel: %lld]", (long long)count);
  import_line scale = {"scale", .body = pool_format(d->memory, "f32%s", axes)};
  import_line zero_point = {"zero_point", .body = pool_format(d->memory, "i64%s", axes)};
  LIST_PUSH(d->memory, group->members, scale);
  LIST_PUSH(d->memory, group->members, zero_point);
}

const char *draft_member_name(draft *d, const char *words) {
  static const name_request request = {NAME_ARENA_MEMBER, "activations", NULL};
  return names_take(&d->writer.names, &request, words);
}

draft_member *draft_add_member(draft *d, const char *name, const placement *place) {
  draft_member *added = POOL_NEW(d->memory, draft_member);
  *added = (draft_member){name, draft_tensor(d, place, IN_MEMORY_ORDER), .family = added};
  LIST_PUSH(d->memory, d->members, added);
  return added;
}

draft_member *draft_add_alias(draft *d, draft_member *family, const char *name,
                              const placement *place) {
  draft_member *added = draft_add_member(d, name, place);
  added->family = family;
  LIST_PUSH(d->memory, family->aliases, added);
  return added;
}

// Only the latest few are searched, so that a family with thousands of names costs no more.
#define MOST_ALIASES_SEARCHED 16

draft_member *draft_member_as(draft *d, draft_member *family, const char *words,
                              const placement *place) {
  const char *type_name = draft_tensor(d, place, IN_MEMORY_ORDER);
  if (family->type == type_name) return family;
  size_t count = family->aliases.count;
  for (size_t i = 1; i <= count && i <= MOST_ALIASES_SEARCHED; i++)
    if (family->aliases.items[count - i]->type == type_name)
      return family->aliases.items[count - i];
  return draft_add_alias(d, family, draft_member_name(d, words), place);
}

void draft_add_step(draft *d, const char *words, const draft_step *step) {
  static const name_request request = {NAME_STEP, "activations", NULL};
  draft_step *added = POOL_NEW(d->memory, draft_step);
  *added = *step;
  added->name = names_take(&d->writer.names, &request, words);
  for (size_t i = 0; i < step->reads.count; i++) step->reads.items[i]->family->is_named = true;
  for (size_t i = 0; i < step->writes.count; i++) step->writes.items[i]->family->is_named = true;
  LIST_PUSH(d->memory, d->steps, added);
}

// Declares the group's model, unless an equal one has been.
static const char *declare_model(draft *d, map *models, const weight_group *group) {
  text fields = {0};
  for (size_t i = 0; i < group->members.count; i++)
    text_format(&fields, "%s:%s;", group->members.items[i].head, group->members.items[i].body);
  const char *identity = text_finish(&fields, d->memory), *name = map_get(models, identity);
  if (name) return name;
  name = names_take(&d->writer.names, &declaration_name, group->model_words);
  text_format(&d->writer.out, "\nmodel %s {\n", name);
  writer_add_lines(&d->writer, "  ", group->members);
  text_add(&d->writer.out, "}\n");
  d->writer.declaration_count++;
  return remember(d, models, identity, name);
}

static void write_weights(draft *d) {
  map models = {0};
  import_lines lines = {0};
  for (size_t i = 0; i < d->groups.count; i++) {
    const weight_group *group = d->groups.items[i];
    import_line line = {group->name, .body = declare_model(d, &models, group)};
    if (strcmp(group->name, group->key) != 0)
      line.body = pool_format(d->memory, "%s key(\"%s\")", line.body, group->key);
    LIST_PUSH(d->memory, lines, line);
  }
  text_add(&d->writer.out, "\nmodel weights {\n");
  writer_add_lines(&d->writer, "  ", lines);
  text_add(&d->writer.out, "}\n");
}

// An input that the model never reads is kept, so that the arena has it all the same.
static import_line member_line(pool *memory, const draft_member *m) {
  text body = {0};
  text_add(&body, m->type);
  if (m->family != m) text_format(&body, " over(%s)", m->family->name);
  if (m->is_state) text_format(&body, " state(%s)", m->start ? m->start : "");
  if (m->is_output || (m->is_input && !m->is_named)) text_add(&body, " keep()");
  return (import_line){m->name, .body = text_finish(&body, memory)};
}

static void add_names(text *out, draft_members members) {
  for (size_t i = 0; i < members.count; i++)
    text_format(out, "%s %s", i ? "," : "", members.items[i]->name);
}

// Adds words after `joint`, or on a new line if they would make this one too long.
static void add_wrapped(text *out, size_t *line_start, const char *joint, const char *words) {
  if (out->length - *line_start + strlen(joint) + strlen(words) > LINE_WIDTH) {
    text_add(out, "\n");
    *line_start = out->length;
    joint = "      ";
  }
  text_format(out, "%s%s", joint, words);
}

static void write_step(draft *d, const draft_step *step) {
  text *out = &d->writer.out;
  size_t line_start = out->length, count = step->arguments.count;
  text_format(out, "  step %s %s(%s", step->name, step->callee, count ? "" : ")");
  for (size_t i = 0; i < count; i++)
    add_wrapped(
        out, &line_start, i ? " " : "",
        pool_format(d->memory, "%s%s", step->arguments.items[i], i + 1 < count ? "," : ")"));
  text flow = {0};
  text_add(&flow, ":");
  add_names(&flow, step->reads);
  text_add(&flow, " ->");
  add_names(&flow, step->writes);
  text_add(&flow, ";");
  add_wrapped(out, &line_start, " ", text_finish(&flow, d->memory));
  text_add(out, "\n");
  d->writer.declaration_count++;
}

static void write_arena(draft *d) {
  import_lines lines = {0};
  for (size_t i = 0; i < d->members.count; i++)
    LIST_PUSH(d->memory, lines, member_line(d->memory, d->members.items[i]));
  text_add(&d->writer.out, "\narena activations align(16) sealed() {\n");
  writer_add_lines(&d->writer, "  ", lines);
  text_add(&d->writer.out, "\n");
  for (size_t i = 0; i < d->steps.count; i++) write_step(d, d->steps.items[i]);
  text_add(&d->writer.out, "}\n");
}

// Each input and output gets a type of its own name, so that a program can name that type and its
// extents whatever they are after the next training.
static void write_edge_tensors(draft *d) {
  import_lines lines = {0};
  for (size_t i = 0; i < d->members.count; i++) {
    draft_member *m = d->members.items[i];
    if (!m->is_input && !m->is_output) continue;
    import_line line = {.body = map_get(&d->tensor_bodies, m->type), .comment = m->comment};
    m->type = names_take(&d->writer.names, &declaration_name, m->name);
    line.head = pool_format(d->memory, "tensor %s", m->type);
    LIST_PUSH(d->memory, lines, line);
  }
  text_add(&d->writer.out, "\n");
  writer_add_lines(&d->writer, "", lines);
}

static void write_shared_tensors(draft *d) {
  for (size_t i = 0; i < d->members.count; i++) use_tensor(d, d->members.items[i]->type);
  import_lines lines = {0};
  for (size_t i = 0; i < d->tensors.count; i++) {
    const char *name = d->tensors.items[i];
    if (!map_get(&d->used_tensors, name)) continue;
    import_line line = {pool_format(d->memory, "tensor %s", name),
                        .body = map_get(&d->tensor_bodies, name)};
    LIST_PUSH(d->memory, lines, line);
  }
  if (lines.count) text_add(&d->writer.out, "\n");
  writer_add_lines(&d->writer, "", lines);
}

void draft_write(draft *d) {
  write_edge_tensors(d);
  write_shared_tensors(d);
  const char *conversions = text_finish(&d->conversions, d->memory);
  if (*conversions) text_format(&d->writer.out, "\n%s", conversions);
  write_weights(d);
  write_arena(d);
  d->writer.declaration_count += 2;
}
