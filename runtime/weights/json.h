// What the two formats that are written in JSON share. Only a build with jansson has this.
#ifndef SHAPE_WEIGHTS_JSON_H
#define SHAPE_WEIGHTS_JSON_H

#include "shard.h"

#include <jansson.h>

SHAPE_BEGIN_PRIVATE

// Parses some of the file's bytes, which messages call `what`, as an object. The caller frees it.
json_t *shape_json_object(const shard *file, span text, const char *what);

// Makes the strings, numbers and bools of an object the shard's metadata. `object` may be NULL, or
// any other value.
bool shape_json_metadata(shard *file, json_t *object);

SHAPE_END_PRIVATE

#endif
