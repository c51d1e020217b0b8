// From weight files to a model's bytes, and from an image back to safetensors. Models have at most
// LIMIT_LEAVES tensors. Functions that return false have printed why, and left `path` as it was.
#ifndef SHAPEC_PACK_PACK_H
#define SHAPEC_PACK_PACK_H

#include "pack/match.h"

#include <shape/detail/image.h>

typedef enum { PACK_IMAGE, PACK_RAW, PACK_SOURCE } pack_form;

typedef struct pack_target {
  pack_form form;
  const char *path;    // NULL for standard output
  const char *section; // the linker section of C source; NULL for the usual one
} pack_target;

shape_image_type pack_image_type(const type *model);

bool pack_write(const type *model, const matches *found, const pack_target *target);
bool unpack_write(const type *model, const char *image_path, const char *path);

#endif
