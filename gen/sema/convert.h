// Checks conversions.
#ifndef SHAPEC_SEMA_CONVERT_H
#define SHAPEC_SEMA_CONVERT_H

#include "sema/checker.h"

bool check_convert(checker *c, const ast_declaration *written, declaration *result);

#endif
