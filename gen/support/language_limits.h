// The limits of the language. docs/language.md lists them.
#ifndef SHAPEC_SUPPORT_LANGUAGE_LIMITS_H
#define SHAPEC_SUPPORT_LANGUAGE_LIMITS_H

enum {
  LIMIT_SOURCE_BYTES = 32 << 20, // one file
  LIMIT_TOKENS = 4000000,        // a file with its imports
  LIMIT_NAME_BYTES = 255,
  LIMIT_STRING_BYTES = 65536,
  LIMIT_BRACKET_DEPTH = 256,
  LIMIT_EXPRESSION_DEPTH = 2000, // each operator of a chain counts
  LIMIT_FILES = 1000,
  LIMIT_IMPORT_DEPTH = 100,
  LIMIT_DECLARATIONS = 100000, // members count too
  LIMIT_ARENA_MEMBERS = 50000,
  LIMIT_OPEN_CONSTANTS = 1000,
  LIMIT_FORMULA_PRODUCTS = 64, // in a size that is multiplied out
  LIMIT_FORMULA_TERMS = 1000,
  LIMIT_OPEN_ARENA_MEMBERS = 2000, // its `_init` compares every pair
  LIMIT_KERNEL_FIELDS = 128,
  LIMIT_VIEW_STEPS = 64,
  LIMIT_KEYS = 256, // the keys under which one tensor is looked for
  LIMIT_MODEL_DEPTH = 64,
  LIMIT_LEAVES = 1000000, // tensors in a model that is listed or packed, or in a blob
  LIMIT_ALIGN = 1 << 28,
  LIMIT_OUTPUT_BYTES = 512 << 20,
  LIMIT_ERRORS = 20
};

#endif
