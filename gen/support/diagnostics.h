// Everything that shapec has to say is a record, which is handed to a receiver. Only printer.c
// turns records into text.
#ifndef SHAPEC_SUPPORT_DIAGNOSTICS_H
#define SHAPEC_SUPPORT_DIAGNOSTICS_H

#include "support/location.h"
#include "support/pool.h"

#include <stdarg.h>
#include <stdbool.h>

typedef enum {
  SEVERITY_ERROR,
  SEVERITY_WARNING,
  SEVERITY_NOTE,  // adds to the record before it, or tells of something left out
  SEVERITY_REMARK // is about the run as a whole, and is shown with no label
} severity;

// Its strings last only while the receiver runs.
typedef struct diagnostic {
  severity level;
  location where;   // in a .shape file; its `file` is NULL otherwise
  const char *path; // of the file that it is about; NULL if there is none
  const char *message;
} diagnostic;

typedef void diagnostic_receiver(void *context, const diagnostic *record);

// {0} counts errors and keeps nothing. After LIMIT_ERRORS of them, records are dropped.
typedef struct diagnostics {
  diagnostic_receiver *receive;
  void *context;
  int errors;
} diagnostics;

// Prints each record on standard error.
diagnostics diagnostics_for_terminal(void);

// These are about a place in a .shape file, or with (location){0} about no file.
void diagnostics_error(diagnostics *report, location where, const char *format, ...)
    PRINTF_LIKE(3, 4);
void diagnostics_verror(diagnostics *report, location where, const char *format, va_list arguments)
    PRINTF_LIKE(3, 0);
void diagnostics_warning(diagnostics *report, location where, const char *format, ...)
    PRINTF_LIKE(3, 4);
void diagnostics_note(diagnostics *report, location where, const char *format, ...)
    PRINTF_LIKE(3, 4);

// About a whole file, such as a model's: `path: error: ...`. `path` may be NULL.
void diagnostics_about(diagnostics *report, severity level, const char *path, const char *format,
                       ...) PRINTF_LIKE(4, 5);

// Whether further errors would be dropped, so that work may as well stop.
bool diagnostics_are_full(const diagnostics *report);

#endif
