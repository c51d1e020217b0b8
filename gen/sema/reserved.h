// Names that C, C++ or the standard headers have taken.
#ifndef SHAPEC_SEMA_RESERVED_H
#define SHAPEC_SEMA_RESERVED_H

#include <stdbool.h>

// Whether a member of this name gets a trailing underscore.
bool reserved_as_member(const char *name);

// Whether nothing at file scope, and no parameter, may have this name.
bool reserved_at_file_scope(const char *name);

#endif
