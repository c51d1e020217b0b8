// What the members of models, arenas and kernels have alike.
#ifndef SHAPEC_SEMA_MEMBER_H
#define SHAPEC_SEMA_MEMBER_H

#include "sema/checker.h"

// Completes a member that has only its name and place. It is the last of `owner->members`.
typedef bool member_function(checker *c, type *owner, member *m, const ast_member *written);

// Fills `owner->members`. Each may name those above it.
bool members_add(checker *c, type *owner, const ast_body *body, member_function *check);

// The names that a type gets if it is written with the member.
identity member_type_identity(checker *c, const type *owner, const member *m);

// Gives the member a named type as it is, or else a new tensor called `id`. `attributes` begin with
// TENSOR_ATTRIBUTE_NAMES.
bool member_choose_type(checker *c, member *m, const type *owner, identity id,
                        const ast_type *written, const ast_call *const *attributes);

// Reads a count or an offset into `*number`, or into `*open` if it depends on an open constant.
bool member_read_size(checker *c, const ast_expression *written, const char *what, int64_t *number,
                      const formula **open);

// Sets the type, count, bytes and alignment of a member that takes room in its owner.
bool member_check_storage(checker *c, const type *owner, member *m, const ast_member *written,
                          const ast_call *const *attributes);

#endif
