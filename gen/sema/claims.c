// Who generates each C name. A tensor has some 35 names, so they are kept as a stem with suffixes:
// the owner of a name is then among the claims on its leading words.
#include "sema/claims.h"

#include "sema/reserved.h"
#include "support/text.h"

#include <string.h>

typedef struct claim {
  const identity *owner;
  size_t stem_length;
  const char *const *suffixes;
  size_t count;
  struct claim *next; // on the same stem
} claim;

typedef struct optional_claim {
  const char *name;
  const program *file;
  bool is_macro;
  bool is_contested; // by another optional claim, or by a field
} optional_claim;

static const identity *owner_among(const claim *claims, const char *name) {
  for (; claims; claims = claims->next)
    for (size_t i = 0; i < claims->count; i++)
      if (strcmp(name + claims->stem_length, claims->suffixes[i]) == 0) return claims->owner;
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
  for (size_t next = 0; ok && next < wanted->count; next++) {
    name.length = wanted->stem_length;
    text_add(&name, wanted->suffixes[next]);
    const identity *first = find_owner(c, name.bytes, wanted->stem_length);
    for (size_t i = 0; i < shorter.count && !first; i++)
      first = owner_among(shorter.items[i], name.bytes);
    ok = is_free(c, wanted->owner, name.bytes, first);
  }
  text_free(&name);
  return ok;
}

bool claims_add(checker *c, const identity *owner, const char *stem, const char *const *suffixes,
                size_t count) {
  if (count == 0) return true;
  claim *added = POOL_NEW(c->memory, claim);
  *added = (claim){owner, strlen(stem), suffixes, count, NULL};
  if (!are_free(c, added, stem)) return false;
  claim *first = map_add(&c->claims, c->memory, stem, added);
  if (first) {
    added->next = first->next;
    first->next = added;
  }
  return true;
}

void claims_add_optional(checker *c, const char *name, bool is_macro) {
  optional_claim *added = POOL_NEW(c->memory, optional_claim);
  *added = (optional_claim){name, c->current->result, is_macro, false};
  LIST_PUSH(c->memory, c->optional_claims, added);
  optional_claim *first = map_add(&c->optional_names, c->memory, name, added);
  if (first) first->is_contested = added->is_contested = true;
}

void claims_withhold_macro(checker *c, const char *name) {
  optional_claim *found = map_get(&c->optional_names, name);
  if (found && found->is_macro) found->is_contested = true;
}

// The header of an imported file is generated without a thought for its importers, so it may have
// an optional name that `root` requires. Root's header then has to set that name aside.
void claims_settle(checker *c, program *root, const source *file) {
  for (size_t i = 0; i < c->optional_claims.count; i++) {
    optional_claim *wanted = c->optional_claims.items[i];
    const identity *owner = claims_owner(c, wanted->name);
    if (wanted->file == root) {
      if (owner || wanted->is_contested || reserved_at_file_scope(wanted->name))
        map_add(&root->withheld_names, c->memory, wanted->name, wanted);
    } else if (owner && owner->where.file == file) {
      LIST_PUSH(c->memory, root->displaced_names, (displaced_name){wanted->name, wanted->is_macro});
    }
  }
}
