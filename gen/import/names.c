// Two declarations generate the same C name only if, apart from letter case, their stems are equal
// or one is the other plus a suffix. So only stems are kept, and what is left of each without a
// suffix, and not the dozens of names that each generates.
#include "import/names.h"

#include "sema/generated_names.h"
#include "sema/program.h"
#include "sema/reserved.h"
#include "support/text.h"

#include <ctype.h>
#include <string.h>

#define LONGEST_KEPT_NAME 120
#define LONGEST_MADE_NAME 64

// The suffix of a row of the table of generated names, or NULL if it cannot bring on a collision
// between stems. Names that end in an axis count as stems of their own.
static const char *suffix_of(const name_table *table, size_t row) {
  const generated_name *name = &GENERATED_NAMES[row];
  bool is_used = name->owners & (OWNER_TENSOR | OWNER_MODEL | OWNER_ARENA | table->more_owners);
  bool is_plain = !(name->traits & (NAME_IS_OPTIONAL | NAME_IS_PER_AXIS));
  return is_used && is_plain && *name->suffix ? name->suffix : NULL;
}

static bool is_word_letter(char letter) {
  return isalnum((unsigned char)letter);
}

// C keeps names that begin with `__`, or with `_` and a capital, for itself.
static bool is_identifier(const char *words) {
  size_t length = 0;
  while (is_word_letter(words[length]) || words[length] == '_') length++;
  bool is_reserved = words[0] == '_' && (words[1] == '_' || isupper((unsigned char)words[1]));
  return length && !words[length] && length <= LONGEST_KEPT_NAME &&
         !isdigit((unsigned char)words[0]) && !is_reserved;
}

// NULL unless the name is longer than the suffix and ends in it.
static const char *without_suffix(pool *memory, const char *name, const char *suffix) {
  size_t length = strlen(name), suffix_length = strlen(suffix);
  if (length <= suffix_length || strcmp(name + length - suffix_length, suffix) != 0) return NULL;
  return pool_copy(memory, name, length - suffix_length);
}

// What tells most of a path: the first of the names that TFLite joins with `;`, without the
// operators that TensorFlow adds to read a variable, and of that the last few parts.
static const char *shorten(pool *memory, const char *path) {
  static const char *const readers[] = {"/resource", "/ReadVariableOp", "/read"};
  const char *rest = pool_copy(memory, path, strcspn(path, ";"));
  for (size_t i = 0; i < COUNT_OF(readers); i++) {
    const char *base = without_suffix(memory, rest, readers[i]);
    if (base) rest = base;
  }
  size_t length = strlen(rest);
  if (length <= LONGEST_MADE_NAME) return rest;
  rest += length - LONGEST_MADE_NAME;
  const char *boundary = strpbrk(rest, "/.");
  return boundary ? boundary : rest;
}

const char *names_identifier(pool *memory, const char *words) {
  if (is_identifier(words)) return words;
  text joined = {0};
  for (const char *at = shorten(memory, words); *at;) {
    size_t length = 0;
    while (is_word_letter(at[length])) length++;
    if (length) text_separate(&joined, "_");
    text_add_bytes(&joined, at, length);
    at += length ? length : 1;
  }
  const char *name = text_finish(&joined, memory);
  if (isdigit((unsigned char)*name)) return pool_format(memory, "item_%s", name);
  return *name ? name : "item";
}

static char *to_case(char *name, int (*convert)(int)) {
  for (char *at = name; *at; at++) *at = (char)convert((unsigned char)*at);
  return name;
}

// What is left of a stem, which is in lower case, without the row's suffix; or NULL.
static const char *base_of(const name_table *table, const char *stem, size_t row) {
  const char *suffix = suffix_of(table, row);
  if (!suffix || strlen(stem) <= strlen(suffix)) return NULL;
  size_t length = strlen(stem) - strlen(suffix);
  for (size_t i = 0; suffix[i]; i++)
    if (stem[length + i] != tolower((unsigned char)suffix[i])) return NULL;
  return pool_copy(table->memory, stem, length);
}

static bool is_stem_free(const name_table *table, const char *stem) {
  for (size_t row = 0; row < GENERATED_NAME_COUNT; row++) {
    const char *base = base_of(table, stem, row);
    if (base && map_get(&table->stems, base)) return false;
  }
  return !map_get(&table->stems, stem) && !map_get(&table->bases, stem);
}

static void take_stem(name_table *table, const char *stem) {
  map_add(&table->stems, table->memory, stem, table);
  for (size_t row = 0; row < GENERATED_NAME_COUNT; row++) {
    const char *base = base_of(table, stem, row);
    if (base) map_add(&table->bases, table->memory, base, table);
  }
}

typedef struct stem_list {
  const char *items[3 + 2 * SHAPE_MAX_RANK];
  size_t count;
} stem_list;

static const char *add_stem(stem_list *stems, char *stem) {
  return stems->items[stems->count++] = to_case(stem, tolower);
}

// Names that end in a user's word, such as `_DIM_H` and `_member_conv`, count as stems too. So does
// a field that begins with the prefix, since it may not be called like a type or a macro.
static stem_list list_stems(const name_table *table, const name_request *request,
                            const char *name) {
  pool *memory = table->memory;
  stem_list stems = {0};
  size_t length = strlen(table->prefix);
  if (request->role == NAME_MEMBER && text_starts_with_caseless(name, table->prefix) &&
      name[length] == '_')
    add_stem(&stems, pool_format(memory, "%s", name + length + 1));
  const char *scope = request->scope, *type = NULL;
  if (request->role == NAME_STEP) add_stem(&stems, pool_format(memory, "%s_step_%s", scope, name));
  if (request->role == NAME_ARENA_MEMBER)
    add_stem(&stems, pool_format(memory, "%s_member_%s", scope, name));
  if (request->role == NAME_DECLARATION)
    type = add_stem(&stems, pool_format(memory, "%s", name));
  else if (request->axes)
    type = add_stem(&stems, pool_format(memory, "%s_%s_tensor", scope, name));
  for (const char *const *axis = request->axes; axis && *axis; axis++) {
    add_stem(&stems, pool_format(memory, "%s_dim_%s", type, *axis));
    add_stem(&stems, pool_format(memory, "%s_stride_%s", type, *axis));
  }
  return stems;
}

// Only a declaration's C names are short enough to be the library's, as `size_t` is.
static bool is_declarable(const name_table *table, const char *name) {
  for (size_t row = 0; row < GENERATED_NAME_COUNT; row++) {
    const char *suffix = suffix_of(table, row);
    char *c_name = pool_format(table->memory, "%s_%s%s", table->prefix, name, suffix ? suffix : "");
    if (reserved_at_file_scope(c_name) || reserved_at_file_scope(to_case(c_name, toupper)))
      return false;
  }
  for (shape_dtype dtype = 0; shape_dtype_name(dtype); dtype++)
    if (strcmp(name, shape_dtype_name(dtype)) == 0) return false;
  return true;
}

bool names_try(name_table *table, const name_request *request, const char *name) {
  pool *memory = table->memory;
  if (request->role == NAME_DECLARATION && !is_declarable(table, name)) return false;
  // Steps are named apart from members.
  const char *spelt =
      pool_format(memory, "%s%c%s", request->scope, request->role == NAME_STEP ? ' ' : '.', name);
  const char *field = reserved_as_member(name) ? pool_format(memory, "%s_", spelt) : spelt;
  if (map_get(&table->members, spelt) || map_get(&table->members, field)) return false;
  stem_list stems = list_stems(table, request, name);
  for (size_t i = 0; i < stems.count; i++)
    if (!is_stem_free(table, stems.items[i])) return false;

  for (size_t i = 0; i < stems.count; i++) take_stem(table, stems.items[i]);
  map_add(&table->members, memory, spelt, table);
  map_add(&table->members, memory, field, table);
  return true;
}

const char *names_take(name_table *table, const name_request *request, const char *words) {
  pool *memory = table->memory;
  const char *wanted = names_identifier(memory, words), *name = wanted;
  if (names_try(table, request, name)) return name;
  const char *key = to_case(pool_format(memory, "%s.%s", request->scope, wanted), tolower);
  size_t *fresh = POOL_NEW(memory, size_t), *number = map_add(&table->numbers, memory, key, fresh);
  if (!number) *(number = fresh) = 1;
  do name = pool_format(memory, "%s_%zu", wanted, ++*number);
  while (!names_try(table, request, name));
  return name;
}

// Under another prefix, only the name itself is in the way.
void names_reserve_visible(name_table *table, const program *file) {
  static const name_request request = {NAME_DECLARATION, "", NULL};
  for (size_t i = 0; i < file->visible.count; i++) {
    const program *seen = file->visible.items[i];
    bool shares_prefix = text_equals_caseless(seen->prefix, table->prefix);
    for (size_t j = 0; j < seen->declarations.count; j++) {
      const char *name = seen->declarations.items[j]->id.name;
      if (shares_prefix) names_try(table, &request, name);
      map_add(&table->members, table->memory, pool_format(table->memory, ".%s", name), table);
    }
  }
}

static const char *default_axis(pool *memory, const tensor_form *form, int axis) {
  if (form->rank == 1) return "i";
  if (form->rank == 2) return axis ? "column" : "row";
  return pool_format(memory, "d%d", axis);
}

static bool has_axis(const char *const *axes, const char *name) {
  while (*axes && !text_equals_caseless(*axes, name)) axes++;
  return *axes != NULL;
}

const char *const *names_of_axes(pool *memory, const tensor_form *form) {
  const char **axes = POOL_ARRAY(memory, const char *, (size_t)form->rank + 1);
  for (int axis = 0; axis < form->rank; axis++) {
    const char *wanted = form->axis[axis] ? names_identifier(memory, form->axis[axis])
                                          : default_axis(memory, form, axis);
    const char *name = wanted;
    for (int number = 2; has_axis(axes, name); number++)
      name = pool_format(memory, "%s_%d", wanted, number);
    axes[axis] = name;
  }
  return axes;
}
