// All that shapec writes to standard error.
#ifndef SHAPEC_SUPPORT_PRINTER_H
#define SHAPEC_SUPPORT_PRINTER_H

#include "support/diagnostics.h"
#include "support/text.h"

// `file:line:column: error: ...`, then the line and a caret.
void printer_format(text *out, const diagnostic *record, bool in_colour);

// On a terminal, shows one line that the next call overwrites, until it is hidden.
void printer_show_progress(const char *activity, int percent, int64_t total_bytes);
void printer_hide_progress(void);

// Prints `path: error: message` without the heap or a stream, for when the program is about to stop
// for lack of memory or on a signal. `path` may be NULL.
void printer_last_words(const char *path, const char *message);

#endif
