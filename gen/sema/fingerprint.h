// Hashes of layouts, the same on every machine.
#ifndef SHAPEC_SEMA_FINGERPRINT_H
#define SHAPEC_SEMA_FINGERPRINT_H

#include "sema/program.h"

uint64_t fingerprint_type(const type *t);
uint64_t fingerprint_program(const program *file);

#endif
