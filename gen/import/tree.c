// Keys are split at their dots, and the nodes are then numbered from the leaves up: each is
// described in a string of its form and its children's patterns, and equal strings get one number.
#include "import/tree.h"

#include "import/writer.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define DEEPEST_SPLIT 16

typedef struct tree_builder {
  pool *memory;
  const map *remarks;
  map nodes;    // by their parent and their part
  map patterns; // the first node with each description
  size_t pattern_count;
} tree_builder;

bool tree_is_number(const char *part) {
  return *part && !part[strspn(part, "0123456789")] && (part[0] != '0' || !part[1]);
}

// A name such as `/layers.0/MatMul` has dots, but they do not part it.
static bool is_dotted_path(const char *key) {
  for (const char *at = key; *at; at++) {
    bool parts_words = *at == '.' && at > key && at[1] && at[1] != '.';
    if (!parts_words && !isalnum((unsigned char)*at) && *at != '_' && *at != '-') return false;
  }
  return true;
}

bool tree_is_quantisation(const char *part) {
  return strcmp(part, "scale") == 0 || strcmp(part, "zero_point") == 0;
}

// The child of `parent` whose part lies from `begin` to `end` of the key.
static key_node *descend(tree_builder *builder, key_node *parent, const char *key, size_t begin,
                         size_t end) {
  const char *identity =
      pool_format(builder->memory, "%p %.*s", (void *)parent, (int)(end - begin), key + begin);
  key_node *child = map_get(&builder->nodes, identity);
  if (child) return child;
  child = POOL_NEW(builder->memory, key_node);
  child->part = strchr(identity, ' ') + 1;
  map_add(&builder->nodes, builder->memory, identity, child);
  LIST_PUSH(builder->memory, parent->children, child);
  parent->has_numbered_child |= tree_is_number(child->part);
  return child;
}

// Of a key that is no dotted path, only a quantisation parameter is split off.
static void insert(tree_builder *builder, key_node *node, const weight *item) {
  const char *key = item->key, *dot = strrchr(key, '.');
  size_t begin = 0;
  if (is_dotted_path(key)) {
    for (int depth = 0; depth < DEEPEST_SPLIT && (dot = strchr(key + begin, '.')); depth++) {
      node = descend(builder, node, key, begin, (size_t)(dot - key));
      begin = (size_t)(dot - key) + 1;
    }
  } else if (dot && dot > key && tree_is_quantisation(dot + 1)) {
    node = descend(builder, node, key, 0, (size_t)(dot - key));
    begin = (size_t)(dot - key) + 1;
  }
  descend(builder, node, key, begin, strlen(key))->item = item;
}

static int compare_parts(const void *left, const void *right) {
  const char *a = (*(key_node *const *)left)->part, *b = (*(key_node *const *)right)->part;
  if (tree_is_number(a) != tree_is_number(b)) return tree_is_number(a) ? -1 : 1;
  if (tree_is_number(a) && strlen(a) != strlen(b)) return strlen(a) < strlen(b) ? -1 : 1;
  return strcmp(a, b);
}

// Files list the parts of equal layers in any order, so they are described sorted.
static void find_pattern(tree_builder *builder, key_node *node) {
  pool *memory = builder->memory;
  size_t count = node->children.count;
  key_node **sorted = POOL_ARRAY(memory, key_node *, count);
  for (size_t i = 0; i < count; i++) find_pattern(builder, sorted[i] = node->children.items[i]);
  qsort(sorted, count, sizeof(key_node *), compare_parts);
  if (node->has_numbered_child) node->children.items = sorted;

  text description = {0};
  if (node->item) {
    const tensor_form *form = &node->item->form;
    text_add(&description, writer_type(memory, form, names_of_axes(memory, form)));
    const char *comment = writer_comment(memory, form, map_get(builder->remarks, node->item->key));
    text_add(&description, comment ? comment : "");
  }
  for (size_t i = 0; i < count; i++)
    text_format(&description, "\n%s %zu", sorted[i]->part, sorted[i]->pattern);
  key_node *first = map_add(&builder->patterns, memory, text_finish(&description, memory), node);
  node->pattern = first ? first->pattern : builder->pattern_count++;
}

const key_node *tree_build(weight_file *file, const map *remarks) {
  tree_builder builder = {.memory = &file->memory, .remarks = remarks};
  key_node *root = POOL_NEW(&file->memory, key_node);
  for (size_t i = 0; i < file->weights.count; i++) insert(&builder, root, file->weights.items[i]);
  find_pattern(&builder, root);
  return root;
}
