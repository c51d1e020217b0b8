// A failure to open is kept in the catalog. A later one is kept by the thread that met it, as errno
// is, so threads that share a catalog write to nothing that another reads. Closing a catalog cannot
// clear what other threads keep, so they know it by a serial number and not by its address.
#include "catalog.h"

#if defined(_MSC_VER) && !defined(__clang__)
#include <intrin.h>
#define THREAD_LOCAL __declspec(thread)

long shape_catalog_next_serial(void) {
  static volatile long last;
  return _InterlockedIncrement(&last);
}
#else
#define THREAD_LOCAL _Thread_local

long shape_catalog_next_serial(void) {
  static _Atomic long last;
  return ++last;
}
#endif

static THREAD_LOCAL struct {
  long serial; // of the catalog
  message line;
} report;

shape_status shape_catalog_status(const shape_weights *files) {
  return files ? files->failure.status : SHAPE_BAD_ARGUMENT;
}

shape_status shape_catalog_report(const shape_weights *files, shape_status status, const char *path,
                                  const char *format, ...) {
  report.serial = files->serial;
  report.line.length = 0;
  shape_message_add(&report.line, "%s: ", PATH(path));
  va_list arguments;
  va_start(arguments, format);
  shape_message_vadd(&report.line, format, arguments);
  va_end(arguments);
  return status;
}

void shape_catalog_share_report(const shape_weights *files) {
  chain *shared = &catalog_to_add_to(files)->bind_failures;
  const allocation *latest = shape_chain_first(shared);
  if (latest && strcmp(latest->data, report.line.text) == 0) return;
  allocation *copy = shape_allocate(report.line.length + 1, 1, 1);
  if (!copy) return;
  memcpy(copy->data, report.line.text, report.line.length);
  shape_chain_add(shared, copy);
}

shape_status shape_catalog_report_null(const shape_weights *files) {
  return shape_catalog_report(files, SHAPE_BAD_ARGUMENT, files->path, "an argument is NULL");
}

const char *shape_weights_error(const shape_weights *files) {
  if (!files) return "out of memory";
  if (files->failure.status != SHAPE_OK) return files->failure.line.text;
  if (report.serial == files->serial) return report.line.text;
  const allocation *shared = shape_chain_first(&files->bind_failures);
  return shared ? shared->data : "";
}
