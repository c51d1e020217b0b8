#include "sema/imports.h"

#include "file/file.h"
#include "source.h"
#include "support/unicode.h"

#include <string.h>

// NULL if there is no such file.
static const char *file_key(checker *c, const char *path) {
  shape_path_facts facts;
  if (!shape_path_examine(path, &facts) || facts.kind != SHAPE_PATH_FILE) return NULL;
  return pool_format(c->memory, "%llu:%llu", (unsigned long long)facts.volume,
                     (unsigned long long)facts.number);
}

unit *imports_add_unit(checker *c, const source *file, location imported_at) {
  unit *opened = POOL_NEW(c->memory, unit), *outer = c->current;
  *opened = (unit){POOL_NEW(c->memory, program), .is_open = true, .outer = outer,
                   .imported_at = imported_at};
  opened->result->path = file->path;
  opened->result->number = c->units.count;
  opened->sees[c->units.count] = true;
  LIST_PUSH(c->memory, opened->result->visible, opened->result);
  LIST_PUSH(c->memory, c->units, opened);
  const char *key = file_key(c, file->path);
  if (key) map_add(&c->units_by_file, c->memory, key, opened);
  return opened;
}

// The path goes between the quotes of an #include, which has no escapes.
static bool check_path(checker *c, const token *path) {
  if (!*path->text) return checker_error(c, path->where, "the path is empty");
  const char *end = path->text + strlen(path->text);
  for (const char *p = path->text; p < end;) {
    if (*p == '\\') return checker_error(c, path->where, "write '/' between folders, not '\\'");
    if (*p == '"' || (p[0] == '?' && p[1] == '?') || !unicode_is_printable(unicode_next(&p, end)))
      return checker_error(c, path->where, "this path has a character that #include cannot hold");
  }
  return true;
}

static const char *find_file(checker *c, const token *path) {
  const char *importer = c->current->result->path;
  bool absolute = shape_path_is_absolute(path->text);
  int folder_length = absolute ? 0 : (int)shape_path_folder_length(importer);
  const char *found = pool_format(c->memory, "%.*s%s", folder_length, importer, path->text);
  for (size_t i = 0; !file_key(c, found); i++) {
    if (absolute || i == c->options->import_dirs.count) {
      checker_error(c, path->where, "cannot find '%s' beside this file or along -I", path->text);
      return NULL;
    }
    found = pool_format(c->memory, "%s/%s", c->options->import_dirs.items[i], path->text);
  }
  return found;
}

static void report_cycle(checker *c, const token *path, const unit *start) {
  checker_error(c, path->where, "import cycle: '%s' imports itself", start->result->path);
  for (const unit *u = c->current; u != start; u = u->outer)
    diagnostics_note(c->report, u->imported_at, "the cycle passes through this import");
}

static bool has_room(checker *c, const token *path) {
  int depth = 0;
  for (const unit *u = c->current; u; u = u->outer) depth++;
  if (depth > LIMIT_IMPORT_DEPTH)
    return checker_error(c, path->where, "imports nest at most %d deep", LIMIT_IMPORT_DEPTH);
  if (c->units.count == LIMIT_FILES)
    return checker_error(c, path->where, "one run reads at most %d files", LIMIT_FILES);
  return true;
}

import_target imports_find(checker *c, const token *path) {
  const char *found = check_path(c, path) ? find_file(c, path) : NULL;
  const char *key = found ? file_key(c, found) : NULL;
  const unit *known = key ? map_get(&c->units_by_file, key) : NULL;
  if (known && known->is_open) report_cycle(c, path, known);
  if (known) return (import_target){.checked = known->is_open ? NULL : known};
  if (!found || !has_room(c, path)) return (import_target){0};

  const char *problem;
  const source *file = source_read(c->memory, found, &problem);
  if (!file) checker_error(c, path->where, "cannot read '%s': %s", found, problem);
  return (import_target){.unchecked = file};
}

void imports_link(checker *c, const token *path, const unit *imported) {
  unit *importer = c->current;
  program *result = importer->result;
  if (!imported || imported->lacks_import) importer->lacks_import = true;
  if (!imported) return;
  for (size_t i = 0; i < result->imports.count; i++)
    if (result->imports.items[i].file == imported->result) return;
  LIST_PUSH(c->memory, result->imports, (import){path->text, imported->result});
  for (size_t i = 0; i < c->units.count; i++) {
    if (!imported->sees[i] || importer->sees[i]) continue;
    importer->sees[i] = true;
    LIST_PUSH(c->memory, result->visible, c->units.items[i]->result);
  }
}
