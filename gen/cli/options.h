// The command line.
#ifndef SHAPEC_CLI_OPTIONS_H
#define SHAPEC_CLI_OPTIONS_H

#include "sema/program.h"

typedef enum { EXIT_OK, EXIT_BAD_INPUT, EXIT_BAD_USAGE } exit_status;

typedef enum {
  COMMAND_HEADER,
  COMMAND_CHECK,
  COMMAND_DESCRIBE,
  COMMAND_IMPORT,
  COMMAND_PACK,
  COMMAND_UNPACK,
  COMMAND_HELP,
  COMMAND_VERSION
} command;

typedef struct options {
  command action;
  LIST(const char *) operands;
  const char *output, *depfile; // NULL if not given
  const char *section;          // likewise
  const char *kernels;          // likewise
  bool json, svg, raw, typed, list_kernels;
  bool for_cmake; // a -D may be meant for another file, and CMake will read the depfile
  size_t own_definition_count; // with `for_cmake`: the -D before it, which are for an import alone
  program_options program;
} options;

extern const char options_help[];

// Whether `pack` is to write C source.
bool options_ask_for_source(const options *given);

// False after saying what is wrong with them.
bool options_parse(options *given, pool *memory, int argc, char **argv);

#endif
