// shapec: text, tree, checked program, plan, output. docs/architecture.md is the map.
#include "cli/commands.h"
#include "support/output.h"
#include "support/process.h"

#include <string.h>

static bool print(const char *string) {
  return output_write(NULL, string, strlen(string));
}

static bool run(options *given, pool *memory) {
  switch (given->action) {
  case COMMAND_HEADER:
  case COMMAND_DESCRIBE: return command_emit(given, memory);
  case COMMAND_CHECK: return command_check(given);
  case COMMAND_IMPORT: return command_import(given, memory);
  case COMMAND_PACK: return command_pack(given, memory);
  case COMMAND_UNPACK: return command_unpack(given, memory);
  case COMMAND_HELP: return print(options_help);
  case COMMAND_VERSION: return print("shapec " SHAPEC_VERSION "\n");
  }
  return false;
}

int main(int argc, char **argv) {
  pool memory = {0};
  options given = {0};
  exit_status status = EXIT_BAD_USAGE;
  argv = process_arguments(&memory, &argc, argv);
  if (options_parse(&given, &memory, argc, argv))
    status = run(&given, &memory) ? EXIT_OK : EXIT_BAD_INPUT;
  pool_free(&memory);
  return (int)status;
}
