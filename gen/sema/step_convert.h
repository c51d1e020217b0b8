// Checks a step that calls a conversion.
#ifndef SHAPEC_SEMA_STEP_CONVERT_H
#define SHAPEC_SEMA_STEP_CONVERT_H

#include "sema/step.h"

// Fills in the arguments of `step->call`.
bool step_call_conversion(step_draft *step);

#endif
