// The blocks of ggml's quantised element types, with ggml's layout and its names for the fields.
// A block holds a run of small integers, `q` below, and the scales that turn them into floats.
// Each `d`, `m` and `dmin` is the bits of an f16 in this machine's byte order, which
// `float shape_f16_to_float(uint16_t bits)` reads. docs/packed.md says where in a block each
// value's bits lie.
#ifndef SHAPE_PACKED_H
#define SHAPE_PACKED_H

#include <shape/detail/half.h>

// 32 values: d * (q - 8).
typedef struct shape_q4_0 {
  uint16_t d;
  uint8_t qs[16]; // values 0 to 15 in the low halves, 16 to 31 in the high ones
} shape_q4_0;

// 32 values: d * q + m.
typedef struct shape_q4_1 {
  uint16_t d, m;
  uint8_t qs[16]; // as in shape_q4_0
} shape_q4_1;

// 32 values: d * (q - 16).
typedef struct shape_q5_0 {
  uint16_t d;
  uint8_t qh[4];  // the fifth bit of each value, from the lowest bit of the first byte on
  uint8_t qs[16]; // the four low bits, as in shape_q4_0
} shape_q5_0;

// 32 values: d * q + m.
typedef struct shape_q5_1 {
  uint16_t d, m;
  uint8_t qh[4], qs[16]; // as in shape_q5_0
} shape_q5_1;

// 32 values: d * q.
typedef struct shape_q8_0 {
  uint16_t d;
  int8_t qs[32];
} shape_q8_0;

// 16 groups of 16 values: d * scale * q - dmin * minimum.
typedef struct shape_q2_k {
  uint8_t scales[16]; // each group's scale in the low half, and its minimum in the high one
  uint8_t qs[64];
  uint16_t d, dmin;
} shape_q2_k;

// 16 groups of 16 values: d * (scale - 32) * (q - 4).
typedef struct shape_q3_k {
  uint8_t hmask[32];  // the third bit of each value
  uint8_t qs[64];     // the two low bits
  uint8_t scales[12]; // 6 bits for each group
  uint16_t d;
} shape_q3_k;

// 8 groups of 32 values: d * scale * q - dmin * minimum.
typedef struct shape_q4_k {
  uint16_t d, dmin;
  uint8_t scales[12]; // a scale and a minimum of 6 bits for each group
  uint8_t qs[128];
} shape_q4_k;

// 8 groups of 32 values: d * scale * q - dmin * minimum.
typedef struct shape_q5_k {
  uint16_t d, dmin;
  uint8_t scales[12]; // as in shape_q4_k
  uint8_t qh[32];     // the fifth bit of each value
  uint8_t qs[128];    // the four low bits
} shape_q5_k;

// 16 groups of 16 values: d * scale * (q - 32).
typedef struct shape_q6_k {
  uint8_t ql[128]; // the four low bits of each value
  uint8_t qh[64];  // the two high bits
  int8_t scales[16];
  uint16_t d;
} shape_q6_k;

#endif
