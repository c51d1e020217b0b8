// `shapec import`: the text of the .shape file that describes a weight file.
#ifndef SHAPEC_IMPORT_IMPORT_H
#define SHAPEC_IMPORT_IMPORT_H

#include "weights/reader.h"

// The text, in the file's pool. NULL, with `file->error` set, if it would pass a limit of the
// language. `output_path`, which may be NULL, tells the prefix that generated names will have. A
// graph must have been completed by graph_infer. Afterwards the file's omissions and extras are
// all that the text leaves out.
const char *import_text(weight_file *file, const char *output_path);

// Gives raw data the packed element type that has its format, where there is one, for import_text
// to write. The weights' bytes cannot be read afterwards.
void import_use_packed_types(weight_file *file);

#endif
