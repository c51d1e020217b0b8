// Hashes of layouts, the same on every machine.
#ifndef SHAPEC_SEMA_FINGERPRINT_H
#define SHAPEC_SEMA_FINGERPRINT_H

#include "sema/program.h"

uint64_t fingerprint_type(const type *t);
// The fingerprint of `weights` once it also covers the steps of an arena that uses them.
uint64_t fingerprint_with_steps(const type *weights, const type *owner);
uint64_t fingerprint_program(const program *file);

#endif
