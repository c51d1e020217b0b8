// Checks the declaration of a kernel.
#ifndef SHAPEC_SEMA_KERNEL_CHECK_H
#define SHAPEC_SEMA_KERNEL_CHECK_H

#include "sema/checker.h"

bool check_kernel(checker *c, const ast_declaration *written, declaration *result);

#endif
