// Writes the tree of keys as models. A node with a weight is a tensor, one with children is a
// model, and children 0, 1, 2... of one pattern are an array. What fits none of these, such as
// layers that differ or a weight that has a `.scale`, is spread out in the model above, with a key.
#include "import/tree.h"
#include "import/writer.h"

#include <stdlib.h>
#include <string.h>

typedef struct model_member {
  const char *key;       // below its model's
  const char *family;    // the key's last part that is no number
  const key_node *node;  // of an array, the first element's
  size_t count;          // 0 unless it is an array
  size_t owner_distance; // how far back the member is whose `.scale` or the like this is; or 0
  name_request request;  // has axes if it is a tensor
  const char *name;
} model_member;

typedef LIST(model_member) member_list;

// A model of one member, which takes one line.
typedef struct short_model {
  const char *name;
  import_line member;
} short_model;

typedef struct model_writer {
  import_writer *writer;
  map models;                // their names, by pattern and family
  LIST(short_model) waiting; // to be written as one paragraph
} model_writer;

// How many of the node's children make an array.
static size_t array_length(const key_node *node) {
  key_node *const *children = node->children.items;
  if (node->item || (children[0]->item && children[0]->children.count)) return 0;
  size_t length = 0;
  while (length < node->children.count && children[length]->pattern == children[0]->pattern &&
         tree_is_number(children[length]->part) &&
         strtoull(children[length]->part, NULL, 10) == length)
    length++;
  return length > 1 || length == node->children.count ? length : 0;
}

static void add_member(pool *memory, member_list *members, model_member member) {
  member.request.role = NAME_MEMBER;
  if (member.node->item) member.request.axes = names_of_axes(memory, &member.node->item->form);
  LIST_PUSH(memory, *members, member);
}

static void gather(pool *memory, member_list *members, model_member member) {
  const key_node *node = member.node;
  if (!tree_is_number(node->part)) member.family = node->part;
  size_t place = members->count;
  if (node->item || !node->has_numbered_child) add_member(memory, members, member);
  if (!node->children.count || (!node->item && !node->has_numbered_child)) return;

  key_node *const *children = node->children.items;
  size_t length = array_length(node);
  if (length)
    add_member(memory, members,
               (model_member){member.key, member.family, children[0], .count = length});
  for (size_t i = length; i < node->children.count; i++) {
    const char *key = pool_format(memory, "%s.%s", member.key, children[i]->part);
    size_t distance = node->item ? members->count - place : 0;
    gather(memory, members,
           (model_member){key, member.family, children[i], .owner_distance = distance});
  }
}

static bool is_quantisation(const key_node *node) {
  return node->children.count == 2 && tree_is_quantisation(node->children.items[0]->part) &&
         tree_is_quantisation(node->children.items[1]->part);
}

static void name_member(import_writer *writer, model_member *member) {
  if (member->name) return;
  const model_member *owner = member - member->owner_distance;
  const char *words = owner == member
                          ? member->key
                          : pool_format(writer->memory, "%s_%s", owner->name, member->node->part);
  member->name = names_take(&writer->names, &member->request, words);
}

// Keys that are names already are served first, so that they need no `key`. The quantisation of
// activations comes next, so that each is called as in the arena.
static void name_members(import_writer *writer, const char *model, member_list members) {
  for (size_t i = 0; i < members.count; i++) {
    model_member *member = &members.items[i];
    member->request.scope = model;
    if (strcmp(names_identifier(writer->memory, member->key), member->key) == 0 &&
        names_try(&writer->names, &member->request, member->key))
      member->name = member->key;
  }
  for (size_t i = 0; i < members.count; i++) {
    model_member *member = &members.items[i];
    if (!member->node->item && !member->owner_distance && is_quantisation(member->node))
      name_member(writer, member);
  }
  for (size_t i = 0; i < members.count; i++) name_member(writer, &members.items[i]);
}

// An element of `layers` is a `layer`.
static const char *singular(pool *memory, const char *name) {
  size_t length = strlen(name);
  bool is_plural = length > 3 && name[length - 1] == 's' && !strchr("aeisu", name[length - 2]);
  return is_plural ? pool_copy(memory, name, length - 1) : name;
}

static void write_model(model_writer *models, const char *name, const key_node *node);

// After its first member, and if that name is taken, also after the model that the member is in.
static const char *name_model(import_writer *writer, const model_member *member) {
  static const name_request request = {NAME_DECLARATION, "", NULL};
  if (is_quantisation(member->node)) return names_take(&writer->names, &request, "quantisation");
  const char *name = member->count ? singular(writer->memory, member->name) : member->name;
  if (names_try(&writer->names, &request, name)) return name;
  return names_take(&writer->names, &request,
                    pool_format(writer->memory, "%s_%s", member->request.scope, name));
}

// Members share a model only if they are also called alike, so that editing the layout of a
// `q_proj` does not change that of an `o_proj`.
static const char *model_of(model_writer *models, const model_member *member) {
  pool *memory = models->writer->memory;
  const char *identity = pool_format(memory, "%zu %s", member->node->pattern,
                                     is_quantisation(member->node) ? "" : member->family);
  const char *name = map_get(&models->models, identity);
  if (name) return name;
  name = name_model(models->writer, member);
  map_add(&models->models, memory, identity, (void *)(uintptr_t)name);
  write_model(models, name, member->node);
  return name;
}

static import_line line_of(model_writer *models, const model_member *member) {
  pool *memory = models->writer->memory;
  import_line line = {.head = member->name};
  if (member->count) line.head = pool_format(memory, "%s[%zu]", member->name, member->count);
  const weight *item = member->node->item;
  if (item) {
    line.body = writer_type(memory, &item->form, member->request.axes);
    if (item->form.raw_format)
      line.body =
          pool_format(memory, "%s raw(%s)", line.body, weight_quote(memory, item->form.raw_format));
    line.comment =
        writer_comment(memory, &item->form, map_get(&models->writer->remarks, item->key));
  } else {
    line.body = model_of(models, member);
  }
  if (strcmp(member->name, member->key) != 0)
    line.body = pool_format(memory, "%s key(%s)", line.body, weight_quote(memory, member->key));
  return line;
}

static void write_short_models(model_writer *models) {
  import_writer *writer = models->writer;
  size_t width = 0;
  for (size_t i = 0; i < models->waiting.count; i++)
    width = writer_widen(width, models->waiting.items[i].name);
  if (models->waiting.count) text_add(&writer->out, "\n");
  for (size_t i = 0; i < models->waiting.count; i++) {
    const short_model *model = &models->waiting.items[i];
    text_format(&writer->out, "model %-*s { %s : %s; }", (int)width, model->name,
                model->member.head, model->member.body);
    writer_end_line(writer, &model->member);
  }
  models->waiting.count = 0;
}

static void write_model(model_writer *models, const char *name, const key_node *node) {
  import_writer *writer = models->writer;
  member_list members = {0};
  for (size_t i = 0; i < node->children.count; i++) {
    const key_node *child = node->children.items[i];
    gather(writer->memory, &members, (model_member){child->part, "", .node = child});
  }
  name_members(writer, name, members);
  import_lines lines = {POOL_ARRAY(writer->memory, import_line, members.count), members.count};
  for (size_t i = 0; i < members.count; i++) lines.items[i] = line_of(models, &members.items[i]);
  writer->declaration_count++;

  if (lines.count == 1 && node->part) {
    LIST_PUSH(writer->memory, models->waiting, (short_model){name, lines.items[0]});
    return;
  }
  write_short_models(models);
  text_format(&writer->out, "\nmodel %s {\n", name);
  writer_add_lines(writer, "  ", lines);
  text_add(&writer->out, "}\n");
}

void import_weights(import_writer *writer) {
  write_model(&(model_writer){.writer = writer}, "weights",
              tree_build(writer->file, &writer->remarks));
}
