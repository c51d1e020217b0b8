// A failure to open is kept in the catalog. A later one is kept by the thread that met it, as errno
// is, so threads that share a catalog write to nothing that another reads.
#include "catalog.h"

#if defined(_MSC_VER) && !defined(__clang__)
#define THREAD_LOCAL __declspec(thread)
#else
#define THREAD_LOCAL _Thread_local
#endif

static THREAD_LOCAL struct {
  const shape_weights *files;
  message line;
} report;

shape_status shape_catalog_status(const shape_weights *files) {
  return files ? files->failure.status : SHAPE_BAD_ARGUMENT;
}

shape_status shape_catalog_report(const shape_weights *files, shape_status status, const char *path,
                                  const char *format, ...) {
  report.files = files;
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

void shape_catalog_forget_report(const shape_weights *files) {
  if (report.files == files) report.files = NULL;
}

const char *shape_weights_error(const shape_weights *files) {
  if (!files) return "out of memory";
  if (files->failure.status != SHAPE_OK) return files->failure.line.text;
  if (report.files == files) return report.line.text;
  const allocation *shared = shape_chain_first(&files->bind_failures);
  return shared ? shared->data : "";
}
