// The open output and the watched inputs are globals, because a signal handler must find them.
#include "file/system.h"

#include "support/output.h"

#include "support/printer.h"
#include "support/process.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct watched_input {
  struct watched_input *next;
  shape_path_facts facts;
  char path[];
} watched_input;

static output *volatile unfinished;
static watched_input *volatile inputs;

static void remove_unfinished(void) {
  if (unfinished && unfinished->temporary) shape_path_remove(unfinished->temporary);
}

static bool is_same_file(const shape_path_facts *a, const shape_path_facts *b) {
  return a->volume == b->volume && a->number == b->number;
}

// A file that was replaced or removed is no trouble, since its mapping keeps the old bytes. One
// that was cut and written again, as cp does, may have its old size, and only its time tells.
static const char *change_of(const watched_input *input) {
  shape_path_facts now;
  if (!shape_path_examine(input->path, &now) || !is_same_file(&now, &input->facts)) return NULL;
  if (now.bytes < input->facts.bytes) return "the file was cut short while it was being read";
  if (now.written != input->facts.written) return "the file changed while it was being read";
  return NULL;
}

static bool report_changed_input(void) {
  for (const watched_input *input = inputs; input; input = input->next) {
    const char *change = change_of(input);
    if (!change) continue;
    printer_last_words(input->path, change);
    return true;
  }
  return false;
}

// Where no input shows a change, its disk may have gone, or it was cut and then removed.
static bool explain_fault(void) {
  if (!inputs) return false;
  if (report_changed_input()) return true;
  bool is_one_file = true;
  for (const watched_input *other = inputs->next; other; other = other->next)
    is_one_file &= is_same_file(&other->facts, &inputs->facts);
  if (is_one_file)
    printer_last_words(inputs->path,
                       "the file changed or became unreadable while it was being read");
  else
    printer_last_words(NULL, "an input changed or became unreadable while it was being read");
  return true;
}

void output_watch_input(const char *path, uint64_t bytes) {
  process_guard(remove_unfinished, explain_fault);
  shape_path_facts facts;
  if (!shape_path_examine(path, &facts)) return;
  size_t path_bytes = strlen(path) + 1;
  watched_input *added = malloc(sizeof *added + path_bytes);
  if (!added) out_of_memory();
  added->next = inputs;
  added->facts = facts;
  added->facts.bytes = bytes;
  memcpy(added->path, path, path_bytes);
  inputs = added;
}

static bool report_failure(const output *out) {
  diagnostics report = diagnostics_for_terminal();
  diagnostics_error(&report, (location){0}, "cannot write %s: %s",
                    out->name ? out->name : "standard output", strerror(errno));
  return false;
}

bool output_open(output *out, const char *path) {
  process_guard(remove_unfinished, explain_fault);
  *out = (output){0};
  unfinished = out;
  if (shape_output_open(out, path)) return true;
  unfinished = NULL;
  return report_failure(out);
}

bool output_commit(output *out) {
  int cause = errno; // of a write that has failed
  if (report_changed_input()) {
    output_discard(out);
    return false;
  }
  errno = cause;
  bool is_written = shape_output_commit(out);
  unfinished = NULL;
  return is_written || report_failure(out);
}

void output_discard(output *out) {
  shape_output_discard(out);
  unfinished = NULL;
}

bool output_write(const char *path, const char *bytes, size_t length) {
  output out;
  if (!output_open(&out, path)) return false;
  if (length) fwrite(bytes, 1, length, out.stream);
  return output_commit(&out);
}

uint64_t output_disk_bytes(const output *out) {
  return out->temporary ? process_disk_bytes(out->temporary) : 0;
}

static bool examine_folder_of(const char *path, shape_path_facts *facts) {
  text folder = {0};
  text_add_bytes(&folder, path, shape_path_folder_length(path));
  text_add(&folder, ".");
  bool exists = shape_path_examine(folder.bytes, facts);
  text_free(&folder);
  return exists;
}

// Files that do not exist yet are the same if their folders and their names are.
static bool is_same_place(const char *a, const char *b) {
  shape_path_facts folder_a, folder_b;
  const char *name_a = a + shape_path_folder_length(a), *name_b = b + shape_path_folder_length(b);
  bool is_same_name =
      SHAPE_WINDOWS ? text_equals_caseless(name_a, name_b) : strcmp(name_a, name_b) == 0;
  return is_same_name && examine_folder_of(a, &folder_a) && examine_folder_of(b, &folder_b) &&
         is_same_file(&folder_a, &folder_b);
}

bool output_would_replace(const char *path, const char *other) {
  shape_path_facts facts, other_facts;
  if (!path || !other) return false;
  if (shape_path_examine(path, &facts))
    return facts.kind == SHAPE_PATH_FILE && shape_path_examine(other, &other_facts) &&
           is_same_file(&facts, &other_facts);
  if (shape_path_examine(other, &other_facts)) return false;

  // Either may be a link to a file that is still to be made.
  char *target = shape_output_target(path), *other_target = shape_output_target(other);
  bool is_same = target && other_target && is_same_place(target, other_target);
  free(target);
  free(other_target);
  return is_same;
}
