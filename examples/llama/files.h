// Files stay mapped until the program ends. A function that fails says why on standard error.
#ifndef LLAMA_FILES_H
#define LLAMA_FILES_H

#include "llama.shape.h"

// NULL on failure.
const void *files_map(const char *path, size_t *bytes);

// NULL unless the file has exactly the sizes that the program was built for.
const llama_checkpoint *files_map_checkpoint(const char *path);

#endif
