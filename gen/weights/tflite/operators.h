// The names of TFLite's built-in operators.
#ifndef SHAPEC_WEIGHTS_TFLITE_OPERATORS_H
#define SHAPEC_WEIGHTS_TFLITE_OPERATORS_H

#include <stdint.h>

#define TFLITE_UNKNOWN_OPERATOR "OPERATOR"

// As the schema's BuiltinOperator has it, or TFLITE_UNKNOWN_OPERATOR for a code that is not known.
const char *tflite_operator_name(uint64_t code);

#endif
