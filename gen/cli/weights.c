#include "cli/commands.h"

bool command_pack(options *given, pool *memory) {
  (void)given, (void)memory;
  fputs("shapec: error: pack is not supported yet\n", stderr);
  return false;
}

bool command_unpack(options *given, pool *memory) {
  (void)given, (void)memory;
  fputs("shapec: error: unpack is not supported yet\n", stderr);
  return false;
}
