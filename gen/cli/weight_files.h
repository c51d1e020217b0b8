// The weight files that a command is given. Functions that fail have reported why.
#ifndef SHAPEC_CLI_WEIGHT_FILES_H
#define SHAPEC_CLI_WEIGHT_FILES_H

#include "cli/options.h"
#include "emit/emit.h"
#include "weights/set.h"

// Opens the operands from `first` on, and guards every file that they lead to. Close the set even
// after a failure.
bool weight_files_open(weight_set *weights, const options *given, size_t first, split_parts parts);

// The one model that the files hold together, or NULL.
weight_file *weight_files_merge(weight_set *weights);

// Adds the path of each file, and of each file that is there and has data of its graph, which it
// guards too. A step may take a number from any such data.
bool weight_files_list(const weight_set *weights, const options *given, pool *memory,
                       path_list *paths);

// Reports each file's error. False if any has one.
bool weight_files_report(const weight_set *weights);

// For an input that is mapped: checks that no output would replace it, and makes it an error that
// names it if it is cut short from now on.
bool weight_files_guard(const options *given, const char *path);

#endif
