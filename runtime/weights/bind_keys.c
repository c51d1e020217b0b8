#include "bind_keys.h"

enum { MOST_INDEX_DIGITS = 18 };

static size_t own_choices(const shape_bind_member *member) {
  size_t count = 1;
  while (member->keys[count]) count++;
  return count;
}

size_t shape_key_choices(const bind_path *path) {
  return path ? own_choices(path->member) * shape_key_choices(path->outer) : 1;
}

static void append(key_text *key, const char *text) {
  size_t length = strlen(text), room = sizeof key->text - 1 - key->length;
  if (length > room) length = room;
  memcpy(key->text + key->length, text, length);
  key->length += length;
  key->text[key->length] = '\0';
}

// An empty part adds nothing, so a nested model can be left out of its members' keys.
static void add_part(key_text *key, const char *part) {
  if (key->length && *part) append(key, ".");
  append(key, part);
}

const char *shape_key_write(key_text *room, const bind_path *path, size_t choice) {
  const shape_bind_member *member = path->member;
  size_t choices = own_choices(member);
  room->length = 0;
  if (path->outer) shape_key_write(room, path->outer, choice / choices);
  add_part(room, member->keys[choice % choices]);
  if (member_is_array(member) && path->index != WHOLE_ARRAY) {
    char digits[sizeof "-9223372036854775808"];
    snprintf(digits, sizeof digits, "%" PRId64, path->index);
    add_part(room, digits);
  }
  return room->text;
}

stored_tensor *shape_key_find(key_text *room, const shape_weights *files, const bind_path *path) {
  stored_tensor *found = NULL;
  for (size_t choice = 0, choices = shape_key_choices(path); choice < choices && !found; choice++)
    found = shape_catalog_find(files, shape_key_write(room, path, choice));
  return found;
}

// The index that is the first part of `rest`, written as a key has it; or -1.
static int64_t leading_index(const char *rest) {
  size_t digits = strspn(rest, "0123456789");
  bool ends_part = rest[digits] == '.' || rest[digits] == '\0';
  bool is_padded = digits > 1 && rest[0] == '0';
  if (!digits || digits > MOST_INDEX_DIGITS || !ends_part || is_padded) return -1;
  int64_t index = 0;
  for (size_t i = 0; i < digits; i++) index = index * 10 + (rest[i] - '0');
  return index;
}

const stored_tensor *shape_key_count(key_text *room, const shape_weights *files,
                                     const bind_path *path, int64_t *count) {
  const stored_tensor *last = NULL;
  *count = 0;
  for (size_t choice = 0, choices = shape_key_choices(path); choice < choices && !last; choice++) {
    const char *prefix = shape_key_write(room, path, choice);
    if (room->length) append(room, ".");
    for (size_t i = shape_catalog_search(files, prefix); i < files->tensor_count; i++) {
      const stored_tensor *tensor = files->sorted[i];
      if (strncmp(tensor->key, prefix, room->length) != 0) break;
      int64_t index = leading_index(tensor->key + room->length);
      if (index < *count) continue;
      *count = index + 1;
      last = tensor;
    }
  }
  return last;
}
