// Errors and notes: `file:line:column: error: ...`, then the line and a caret.
#ifndef SHAPEC_GRAMMAR_DIAGNOSTICS_H
#define SHAPEC_GRAMMAR_DIAGNOSTICS_H

#include "source.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>

typedef struct diagnostics {
  FILE *stream; // NULL to count without printing
  bool colour;
  int errors;
} diagnostics;

// For standard error, in colour if that is a terminal and NO_COLOR is not set.
diagnostics diagnostics_for_terminal(void);

// A location without a file, (location){0}, is reported under the program's name.
void diagnostics_error(diagnostics *report, location where, const char *format, ...)
    PRINTF_LIKE(3, 4);
void diagnostics_verror(diagnostics *report, location where, const char *format, va_list arguments)
    PRINTF_LIKE(3, 0);

// Belongs to the error before it.
void diagnostics_note(diagnostics *report, location where, const char *format, ...)
    PRINTF_LIKE(3, 4);

// Whether further errors would go unprinted, so that work may as well stop.
bool diagnostics_are_full(const diagnostics *report);

#endif
