// Checks views.
#ifndef SHAPEC_SEMA_VIEW_H
#define SHAPEC_SEMA_VIEW_H

#include "sema/checker.h"

bool check_view(checker *c, const ast_declaration *written, declaration *result);

#endif
