// Who generates each C name. A tensor has some 35 names, so they are kept as a stem with suffixes:
// the owner of a name is then among the claims on its leading words.
//
// Two stems can give one name only if the longer goes on with the first word of a suffix, as
// `net_t_data` does after `net_t`. Such a place is a *seam*. Most stems have none and lie at no
// other's, and then cost one look-up for all their names.
#include "sema/claims.h"

#include "sema/generated_names.h"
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
  const char *stem, *name;
  const program *file;
  bool is_macro;
  bool may_collide;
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

// The first place from `from` on where a shorter stem could end and a suffix begin, or NULL.
static const char *next_seam(const char *from) {
  for (const char *p = strchr(from, '_'); p; p = strchr(p + 1, '_'))
    if (generated_names_may_start(p)) return p;
  return NULL;
}

static bool are_free(checker *c, const claim *wanted, const char *stem) {
  text name = {0};
  text_add(&name, stem);
  LIST(const claim *) rivals = {0}; // on this stem and shorter ones, found once for all suffixes
  for (const char *seam = next_seam(stem); seam; seam = next_seam(seam + 1))
    LIST_PUSH(c->memory, rivals, claims_at(c, name.bytes, (size_t)(seam - stem)));
  LIST_PUSH(c->memory, rivals, map_get(&c->claims, stem));
  bool is_extended = map_get(&c->extended_stems, stem) != NULL;

  bool ok = true;
  for (size_t next = 0; ok && next < wanted->count; next++) {
    name.length = wanted->stem_length;
    text_add(&name, wanted->suffixes[next]);
    const identity *first = is_extended ? find_owner(c, name.bytes, wanted->stem_length) : NULL;
    for (size_t i = 0; i < rivals.count && !first; i++)
      first = owner_among(rivals.items[i], name.bytes);
    ok = is_free(c, wanted->owner, name.bytes, first);
  }
  text_free(&name);
  return ok;
}

static void mark_extended_stems(checker *c, const char *stem) {
  for (const char *seam = next_seam(stem); seam; seam = next_seam(seam + 1))
    map_add(&c->extended_stems, c->memory, pool_copy(c->memory, stem, (size_t)(seam - stem)), c);
}

bool claims_add(checker *c, const identity *owner, const char *stem, const char *const *suffixes,
                size_t count) {
  if (count == 0) return true;
  claim *added = POOL_NEW(c->memory, claim);
  *added = (claim){owner, strlen(stem), suffixes, count, NULL};
  if (!are_free(c, added, stem)) return false;
  mark_extended_stems(c, stem);
  claim *first = map_add(&c->claims, c->memory, stem, added);
  if (first) {
    added->next = first->next;
    first->next = added;
  }
  return true;
}

// Enters the claim among those that may be contested.
static void register_optional(checker *c, optional_claim *wanted) {
  optional_claim *first = map_add(&c->optional_names, c->memory, wanted->name, wanted);
  if (first) first->is_contested = wanted->is_contested = true;
}

void claims_add_optional(checker *c, const char *stem, const char *suffix, bool is_macro) {
  optional_claim *added = POOL_NEW(c->memory, optional_claim);
  *added = (optional_claim){stem, pool_join(c->memory, stem, suffix), c->current->result,
                            .is_macro = is_macro};
  LIST_PUSH(c->memory, c->optional_claims, added);
  if (is_macro) register_optional(c, added);
}

void claims_withhold_macro(checker *c, const char *name) {
  optional_claim *found = map_get(&c->optional_names, name);
  if (found && found->is_macro) found->is_contested = true;
}

// Two owners of one stem cannot share an optional function, since they would share a required name
// too. An optional macro comes with no required names.
static bool may_collide(const checker *c, const optional_claim *wanted) {
  return wanted->is_macro || next_seam(wanted->stem) || map_get(&c->extended_stems, wanted->stem);
}

// The header of an imported file is generated without a thought for its importers, so it may have
// an optional name that `root` requires. Root's header then has to set that name aside.
void claims_settle(checker *c, program *root, const source *file) {
  for (size_t i = 0; i < c->optional_claims.count; i++) {
    optional_claim *wanted = c->optional_claims.items[i];
    wanted->may_collide = may_collide(c, wanted);
    if (wanted->may_collide && !wanted->is_macro) register_optional(c, wanted);
  }
  for (size_t i = 0; i < c->optional_claims.count; i++) {
    optional_claim *wanted = c->optional_claims.items[i];
    const identity *owner = wanted->may_collide ? claims_owner(c, wanted->name) : NULL;
    if (wanted->file == root) {
      if (owner || wanted->is_contested || reserved_at_file_scope(wanted->name))
        map_add(&root->withheld_names, c->memory, wanted->name, wanted);
    } else if (owner && owner->where.file == file) {
      LIST_PUSH(c->memory, root->displaced_names, (displaced_name){wanted->name, wanted->is_macro});
    }
  }
}
