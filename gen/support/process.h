// What the tool needs of the system beside files. process_posix.c and process_windows.c supply it.
#ifndef SHAPEC_SUPPORT_PROCESS_H
#define SHAPEC_SUPPORT_PROCESS_H

#include "support/pool.h"

#include <stdbool.h>
#include <stdint.h>

// What main was given, in UTF-8.
char **process_arguments(pool *memory, int *argc, char **argv);

// Whether standard error is a terminal that understands escape sequences.
bool process_has_terminal(void);

// Writes UTF-8 to standard error at once. It may be called from a signal handler.
void process_write_error(const char *string);

// Has `clean_up` called before the program ends, on request or on a signal. If reading a mapped
// file faults, `explain_fault` is called first; if it returns true the program ends with status 1.
// A closed pipe or a limit on file sizes then fails the write, instead of ending the program.
void process_guard(void (*clean_up)(void), bool (*explain_fault)(void));

// The size of the file system that holds a file, or 0 if that is unknown.
uint64_t process_disk_bytes(const char *path);

#endif
