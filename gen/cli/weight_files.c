#include "cli/weight_files.h"

#include "cli/commands.h"
#include "graph/graph.h"
#include "support/output.h"

static void watch(const char *path) {
  shape_path_facts facts;
  if (shape_path_examine(path, &facts)) output_watch_input(path, facts.bytes);
}

bool weight_files_guard(const options *given, const char *path) {
  watch(path);
  return command_spares(given, path);
}

bool weight_files_report(const weight_set *weights) {
  diagnostics report = diagnostics_for_terminal();
  for (size_t i = 0; i < weights->files.count; i++) {
    const weight_file *file = weights->files.items[i];
    if (file->error) diagnostics_about(&report, SEVERITY_ERROR, file->path, "%s", file->error);
  }
  return report.errors == 0;
}

bool weight_files_open(weight_set *weights, const options *given, size_t first, split_parts parts) {
  const char *const *paths = given->operands.items + first;
  size_t count = given->operands.count - first;
  for (size_t i = 0; i < count; i++) watch(paths[i]); // opening reads them too
  weight_set_open(weights, paths, count, parts);
  for (size_t i = 0; i < weights->files.count; i++) {
    const weight_file *file = weights->files.items[i];
    output_watch_input(file->path, file->size);
    if (!command_spares(given, file->path)) return false;
  }
  return weight_files_report(weights);
}

bool weight_files_list(const weight_set *weights, const options *given, pool *memory,
                       path_list *paths) {
  map seen = {0};
  for (size_t i = 0; i < weights->files.count; i++) {
    weight_file *file = weights->files.items[i];
    LIST_PUSH(memory, *paths, file->path);
    for (size_t j = 0; file->graph && j < file->graph->values.count; j++) {
      const weight *stored = file->graph->values.items[j]->stored;
      const char *path = stored ? weight_external_path(file, stored) : NULL;
      shape_path_facts facts;
      if (!path || map_add(&seen, memory, path, file) || !shape_path_examine(path, &facts))
        continue;
      if (!weight_files_guard(given, path)) return false;
      LIST_PUSH(memory, *paths, path);
    }
  }
  return true;
}

weight_file *weight_files_merge(weight_set *weights) {
  weight_file *merged = weight_set_merge(weights);
  if (!merged) weight_files_report(weights);
  return merged;
}
