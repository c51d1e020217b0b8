// Checks models and blobs.
#ifndef SHAPEC_SEMA_MODEL_H
#define SHAPEC_SEMA_MODEL_H

#include "sema/checker.h"

const type *check_model(checker *c, identity id, const ast_declaration *written);
const type *check_blob(checker *c, identity id, const ast_type *written);

#endif
