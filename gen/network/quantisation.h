// The fields that a quantised operator has beside its operands.
//
// An integer kernel scales a sum by a real number r through a `multiplier` and a `shift`, where
// r = multiplier * 2^(shift - 31). The last bit of the multiplier decides results, and TFLite works
// r out in f32 for some operators and in f64 for others. Each builder follows it in that.
#ifndef SHAPEC_NETWORK_QUANTISATION_H
#define SHAPEC_NETWORK_QUANTISATION_H

#include "network/operators.h"

typedef struct net_multiplier {
  int32_t multiplier, shift;
} net_multiplier;

// It fails, and gives zeros, unless the factor is finite and below 2^31 in size.
net_multiplier net_multiplier_of(network *net, double factor);
// Adds the fields PREFIXmultiplier and PREFIXshift.
void net_add_multiplier(net_operator *op, const char *prefix, double factor, net_need need,
                        const char *unless);

bool net_is_quantised(const net_form *form);
// Whether equal elements stand for equal numbers in both.
bool net_quantised_alike(const net_form *a, const net_form *b);
// The one scale of a tensor, or 1 if it has none. It fails if there are several.
float net_scale_of(network *net, const net_form *form);
// The form with other extents, of the same count. It fails for one with several scales.
net_form net_regrouped(network *net, const net_form *form, int rank, const int64_t *extents);

// Each adds NAME_scale or NAME_zero_point, for a form with one scale at most. A zero point of 0 is
// always optional.
net_field *net_add_scale(net_operator *op, const char *name, const net_form *form);
net_field *net_add_zero_point(net_operator *op, const char *name, const net_form *form);

// For an operator whose multipliers tell all that its scales do.
void net_make_scales_optional(net_operator *op);
// Adds the scales and zero points of an operator that gives the same elements under any
// quantisation, as a maximum does. They are optional if both sides have the same.
void net_add_requantisation(net_operator *op, const net_form *input, const net_form *result);

// Adds `min` and `max`, in the terms of the result's elements.
void net_add_clamp(net_operator *op, net_clamp clamp, const net_form *result);

#endif
