// Who generates each C name. A tensor has some 35 names, so they are kept as a stem with suffixes:
// the owner of a name is then among the claims on its leading words.
#include "sema/claims.h"

#include "sema/reserved.h"
#include "support/text.h"

#include <string.h>

typedef struct claim {
  const identity *owner;
  size_t stem_length;
  const char **suffixes; // each empty or beginning with '_'; NULL ends them
  struct claim *next;    // on the same stem
} claim;

static const identity *owner_among(const claim *claims, const char *name) {
  for (; claims; claims = claims->next)
    for (const char **suffix = claims->suffixes; *suffix; suffix++)
      if (strcmp(name + claims->stem_length, *suffix) == 0) return claims->owner;
  return NULL;
}

// The claims on the first `length` characters of `name`, if a word ends there.
static const claim *claims_at(const checker *c, char *name, size_t length) {
  char next = name[length];
  if (next && next != '_') return NULL;
  name[length] = '\0';
  const claim *found = map_get(&c->claims, name);
  name[length] = next;
  return found;
}

// Looks only at stems of `shortest` characters or more.
static const identity *find_owner(const checker *c, char *name, size_t shortest) {
  const identity *owner = NULL;
  for (size_t length = strlen(name); length >= shortest && !owner; length--)
    owner = owner_among(claims_at(c, name, length), name);
  return owner;
}

const identity *claims_owner(checker *c, const char *name) {
  return find_owner(c, pool_copy(c->memory, name, strlen(name)), 1);
}

static bool is_free(checker *c, const identity *owner, const char *name, const identity *first) {
  if (reserved_at_file_scope(name))
    return checker_error(c, owner->where,
                         "'%s' would generate the C name '%s', which C or its library has taken",
                         owner->name, name);
  if (!first) return true;
  checker_error(c, owner->where, "'%s' would generate the C name '%s', as '%s' does", owner->name,
                name, first->name);
  diagnostics_note(c->report, first->where, "'%s' is declared here", first->name);
  return false;
}

static bool are_free(checker *c, const claim *wanted, const char *stem) {
  text name = {0};
  text_add(&name, stem);
  LIST(const claim *) shorter = {0}; // found once for all the suffixes
  for (size_t length = 1; length < wanted->stem_length; length++) {
    const claim *found = claims_at(c, name.bytes, length);
    if (found) LIST_PUSH(c->memory, shorter, found);
  }
  bool ok = true;
  for (const char **suffix = wanted->suffixes; ok && *suffix; suffix++) {
    name.length = wanted->stem_length;
    text_add(&name, *suffix);
    const identity *first = find_owner(c, name.bytes, wanted->stem_length);
    for (size_t i = 0; i < shorter.count && !first; i++)
      first = owner_among(shorter.items[i], name.bytes);
    ok = is_free(c, wanted->owner, name.bytes, first);
  }
  text_free(&name);
  return ok;
}

bool claims_add(checker *c, const identity *owner, const char *stem, const char *const *suffixes) {
  size_t count = 0;
  while (suffixes[count]) count++;
  claim *added = POOL_NEW(c->memory, claim);
  *added = (claim){owner, strlen(stem), POOL_ARRAY(c->memory, const char *, count + 1), NULL};
  memcpy(added->suffixes, suffixes, count * sizeof *suffixes);
  if (!are_free(c, added, stem)) return false;
  claim *first = map_add(&c->claims, c->memory, stem, added);
  if (first) {
    added->next = first->next;
    first->next = added;
  }
  return true;
}
