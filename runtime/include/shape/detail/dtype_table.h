// The table of element types. Whatever the runtime and the compiler know about a type, they learn
// from its row, by passing a macro that picks the columns it wants:
//
//   #define CASE_NAME(dtype, name, ...) case dtype: return #name;
//   switch (dtype) { SHAPE_DTYPES(CASE_NAME) }
//
// A type is not whole until it has an enumerator in <shape/dtype.h>, a row here and functions that
// read it. The switches over the table have no default, so -Wswitch finds an enumerator without a
// row; a row without an enumerator or without its functions names something that does not exist.
//
// The columns are:
//   dtype    the enumerator
//   name     as the language writes it
//   kind     a shape_dtype_kind, without its SHAPE_KIND_
//   bytes    of one block
//   block    the values in a block, a power of two; a plain type's block is one value
//   stored   the C type of a block
//   value    the C type that `_get` returns
#ifndef SHAPE_DETAIL_DTYPE_TABLE_H
#define SHAPE_DETAIL_DTYPE_TABLE_H

// clang-format off

// Each value has an address of its own.
#define SHAPE_PLAIN_DTYPES(ROW)                                   \
  ROW(SHAPE_F16,  f16,  FLOAT,    2, 1, uint16_t, float)          \
  ROW(SHAPE_BF16, bf16, FLOAT,    2, 1, uint16_t, float)          \
  ROW(SHAPE_F32,  f32,  FLOAT,    4, 1, float,    float)          \
  ROW(SHAPE_F64,  f64,  FLOAT,    8, 1, double,   double)         \
  ROW(SHAPE_I8,   i8,   SIGNED,   1, 1, int8_t,   int8_t)         \
  ROW(SHAPE_I16,  i16,  SIGNED,   2, 1, int16_t,  int16_t)        \
  ROW(SHAPE_I32,  i32,  SIGNED,   4, 1, int32_t,  int32_t)        \
  ROW(SHAPE_I64,  i64,  SIGNED,   8, 1, int64_t,  int64_t)        \
  ROW(SHAPE_U8,   u8,   UNSIGNED, 1, 1, uint8_t,  uint8_t)        \
  ROW(SHAPE_U16,  u16,  UNSIGNED, 2, 1, uint16_t, uint16_t)       \
  ROW(SHAPE_U32,  u32,  UNSIGNED, 4, 1, uint32_t, uint32_t)       \
  ROW(SHAPE_U64,  u64,  UNSIGNED, 8, 1, uint64_t, uint64_t)       \
  ROW(SHAPE_BOOL, bool, BOOL,     1, 1, bool,     bool)

// Several values share a block. The structs are in <shape/packed.h>.
#define SHAPE_PACKED_DTYPES(ROW)                                  \
  ROW(SHAPE_I4,   i4,   SIGNED,      1,   2, uint8_t,    int8_t)  \
  ROW(SHAPE_U4,   u4,   UNSIGNED,    1,   2, uint8_t,    uint8_t) \
  SHAPE_QUANTISED_DTYPES(ROW)

#define SHAPE_QUANTISED_DTYPES(ROW)                               \
  ROW(SHAPE_Q4_0, q4_0, QUANTISED,  18,  32, shape_q4_0, float)   \
  ROW(SHAPE_Q4_1, q4_1, QUANTISED,  20,  32, shape_q4_1, float)   \
  ROW(SHAPE_Q5_0, q5_0, QUANTISED,  22,  32, shape_q5_0, float)   \
  ROW(SHAPE_Q5_1, q5_1, QUANTISED,  24,  32, shape_q5_1, float)   \
  ROW(SHAPE_Q8_0, q8_0, QUANTISED,  34,  32, shape_q8_0, float)   \
  ROW(SHAPE_Q2_K, q2_k, QUANTISED,  84, 256, shape_q2_k, float)   \
  ROW(SHAPE_Q3_K, q3_k, QUANTISED, 110, 256, shape_q3_k, float)   \
  ROW(SHAPE_Q4_K, q4_k, QUANTISED, 144, 256, shape_q4_k, float)   \
  ROW(SHAPE_Q5_K, q5_k, QUANTISED, 176, 256, shape_q5_k, float)   \
  ROW(SHAPE_Q6_K, q6_k, QUANTISED, 210, 256, shape_q6_k, float)

// clang-format on

#define SHAPE_DTYPES(ROW) SHAPE_PLAIN_DTYPES(ROW) SHAPE_PACKED_DTYPES(ROW)

#endif
