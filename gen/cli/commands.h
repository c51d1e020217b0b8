// The commands. Each prints its own errors.
#ifndef SHAPEC_CLI_COMMANDS_H
#define SHAPEC_CLI_COMMANDS_H

#include "cli/options.h"
#include "emit/emit.h"

bool command_emit(options *given, pool *memory); // the header, and describe
bool command_check(options *given);
bool command_import(options *given, pool *memory);
bool command_pack(options *given, pool *memory);
bool command_unpack(options *given, pool *memory);

// The checked program of the first operand, or NULL. The outputs are none of its files.
const program *command_load(options *given, pool *memory);
// The same for another file, and with no complaint about a -D that it does not use.
const program *command_load_file(options *given, pool *memory, const char *path);

// Whether writing the outputs leaves `input` alone.
bool command_spares(const options *given, const char *input);

// The paths of a file and of all that it imports.
path_list command_sources(const program *file, pool *memory);

// Writes the depfile, if one is asked for.
bool command_write_depfile(const options *given, path_list inputs);

#endif
