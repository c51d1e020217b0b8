#include "plan/program.h"

#include "plan/arena_members.h"
#include "plan/convert.h"
#include "sema/fingerprint.h"

#include <ctype.h>

static const char *make_guard(pool *memory, const program *file) {
  char *guard = pool_format(memory, "SHAPE_%s_%016llX", file->prefix,
                            (unsigned long long)fingerprint_program(file));
  for (char *p = guard; *p; p++) *p = (char)toupper((unsigned char)*p);
  return guard;
}

bool program_plan(pool *memory, program *file, diagnostics *report) {
  if (file->guard) return true; // another import has led here before
  for (size_t i = 0; i < file->imports.count; i++)
    if (!program_plan(memory, file->imports.items[i].file, report)) return false;

  // Work is counted by file, so that an arena has the same plan wherever its file is imported.
  int64_t work_spent = 0;
  bool ok = true;
  for (size_t i = 0; i < file->arenas.count; i++)
    ok &= plan_arena(memory, file->arenas.items[i], file->sizes, &work_spent, report);
  for (size_t i = 0; i < file->conversions.count; i++)
    plan_conversion(memory, file->conversions.items[i]);
  if (ok) file->guard = make_guard(memory, file);
  return ok;
}

const program *program_compile(pool *memory, const source *file, program_options *options,
                               diagnostics *report) {
  program *checked = program_check(memory, file, options, report);
  return checked && program_plan(memory, checked, report) ? checked : NULL;
}
