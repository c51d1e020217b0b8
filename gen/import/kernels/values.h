// Whether the values of an operator's field can be given in the element type that a kernel wants.
// A problem is a phrase that follows the kernel's name, and is NULL if there is none.
#ifndef SHAPEC_IMPORT_KERNELS_VALUES_H
#define SHAPEC_IMPORT_KERNELS_VALUES_H

#include "network/network.h"

// As one number, whose text `*number` then gets.
const char *number_problem(network *net, const net_field *given, shape_dtype dtype,
                           const char **number);
// As a tensor. Only a constant is ever cast, and never so that an integer changes.
const char *cast_problem(network *net, const net_field *given, shape_dtype wanted);

// Whether the field is an option that a step can write as a number.
bool field_is_number(network *net, const net_field *given);
bool field_is_zero(network *net, const net_field *given); // in all its elements

// The shortest text that gives the value again when it is read as that floating-point type.
const char *number_text(pool *memory, double value, shape_dtype dtype);

#endif
