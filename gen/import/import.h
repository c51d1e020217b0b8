// `shapec import`: writes the .shape file that describes a weight file.
#ifndef SHAPEC_IMPORT_IMPORT_H
#define SHAPEC_IMPORT_IMPORT_H

#include "weights/reader.h"

// `output_path` is NULL for standard output. On failure it has printed why.
bool import_command(weight_file *file, const char *output_path);

// The text alone, in the file's pool. NULL, with `file->error` set, if it would pass a limit of the
// language. `output_path`, which may be NULL, tells the prefix that generated names will have.
const char *import_text(weight_file *file, const char *output_path);

#endif
