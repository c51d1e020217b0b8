#include "support/diagnostics.h"

#include "support/language_limits.h"
#include "support/text.h"

bool diagnostics_are_full(const diagnostics *report) {
  return report->errors > LIMIT_ERRORS;
}

static diagnostic record_at(severity level, location where) {
  return (diagnostic){level, where, where.file ? where.file->path : NULL, NULL};
}

PRINTF_LIKE(3, 0)
static void add(diagnostics *report, diagnostic record, const char *format, va_list arguments) {
  bool was_full = diagnostics_are_full(report);
  if (record.level == SEVERITY_ERROR) report->errors++;
  if (was_full || !report->receive) return;
  text message = {0};
  if (diagnostics_are_full(report)) {
    record = (diagnostic){.level = SEVERITY_REMARK, .path = "shapec"};
    text_format(&message, "stopping after %d errors", LIMIT_ERRORS);
  } else {
    text_vformat(&message, format, arguments);
  }
  record.message = message.bytes;
  report->receive(report->context, &record);
  text_free(&message);
}

void diagnostics_verror(diagnostics *report, location where, const char *format,
                        va_list arguments) {
  add(report, record_at(SEVERITY_ERROR, where), format, arguments);
}

void diagnostics_error(diagnostics *report, location where, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  add(report, record_at(SEVERITY_ERROR, where), format, arguments);
  va_end(arguments);
}

void diagnostics_warning(diagnostics *report, location where, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  add(report, record_at(SEVERITY_WARNING, where), format, arguments);
  va_end(arguments);
}

void diagnostics_note(diagnostics *report, location where, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  add(report, record_at(SEVERITY_NOTE, where), format, arguments);
  va_end(arguments);
}

void diagnostics_about(diagnostics *report, severity level, const char *path, const char *format,
                       ...) {
  va_list arguments;
  va_start(arguments, format);
  add(report, (diagnostic){.level = level, .path = path}, format, arguments);
  va_end(arguments);
}
