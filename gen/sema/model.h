// Checks models and blobs.
#ifndef SHAPEC_SEMA_MODEL_H
#define SHAPEC_SEMA_MODEL_H

#include "sema/checker.h"

const type *check_model(checker *c, identity id, const ast_declaration *written);
const type *check_blob(checker *c, identity id, const ast_type *written);
// Fills `owner->members` for a model or an arena: all but the offsets, which are -1 unless pinned.
bool model_add_members(checker *c, type *owner, const ast_body *body);

#endif
