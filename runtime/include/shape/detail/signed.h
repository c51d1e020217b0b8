// Checked arithmetic on signed 64-bit numbers, for strides and for sizes given at run time.
//
// The two lowest values of int64_t are not numbers here but faults. Like a NaN, a fault passes
// through every later operation, so a whole expression needs one test at its end:
//
//   int64_t head = shape_signed_divide(shape_signed_multiply(2, dim), heads);
//   shape_status status = shape_size_status(head);
//
// Everything is inline, so that constant operands fold away and nothing needs to be linked.
#ifndef SHAPE_DETAIL_SIGNED_H
#define SHAPE_DETAIL_SIGNED_H

#include <shape/status.h>

#define SHAPE_FAULT_OVERFLOW INT64_MIN
#define SHAPE_FAULT_MISMATCH (INT64_MIN + 1) // an inexact division, or one by 0

// As SHAPE_INLINE, but the compiler chooses whether to inline.
#define SHAPE_SIGNED_FUNCTION SHAPE_FUNCTION SHAPE_DEVICE

SHAPE_INLINE bool shape_is_fault(int64_t value) {
  return value <= SHAPE_FAULT_MISMATCH;
}

// `a` or `b` is a fault.
SHAPE_INLINE int64_t shape_first_fault(int64_t a, int64_t b) {
  return shape_is_fault(a) ? a : b;
}

// Why `value` is no extent, count or offset; SHAPE_OK if it is one.
SHAPE_INLINE shape_status shape_size_status(int64_t value) {
  if (value == SHAPE_FAULT_OVERFLOW) return SHAPE_OVERFLOW;
  if (value == SHAPE_FAULT_MISMATCH) return SHAPE_MISMATCH;
  return value < 0 ? SHAPE_NEGATIVE : SHAPE_OK;
}

// Negative only for a fault.
SHAPE_INLINE int64_t shape_magnitude(int64_t value) {
  return value < 0 && !shape_is_fault(value) ? -value : value;
}

// Whether the product of two magnitudes passes INT64_MAX. It divides nothing, since a 64-bit
// division would bring nearly a kilobyte of the compiler's library into a 32-bit program.
SHAPE_INLINE bool shape_product_overflows(uint64_t a, uint64_t b) {
  if ((a | b) <= INT32_MAX) return false;
  uint64_t smaller = a < b ? a : b;
  uint64_t larger = a < b ? b : a;
  if (smaller >> 32) return true;
  uint64_t high_half = smaller * (larger >> 32) + (smaller * (uint32_t)larger >> 32);
  return high_half >> 31 != 0;
}

SHAPE_SIGNED_FUNCTION int64_t shape_signed_add(int64_t a, int64_t b) {
  if (shape_is_fault(a) || shape_is_fault(b)) return shape_first_fault(a, b);
  bool overflows = b > 0 ? a > INT64_MAX - b : a <= SHAPE_FAULT_MISMATCH - b;
  return overflows ? SHAPE_FAULT_OVERFLOW : a + b;
}

SHAPE_SIGNED_FUNCTION int64_t shape_signed_multiply(int64_t a, int64_t b) {
  if (shape_is_fault(a) || shape_is_fault(b)) return shape_first_fault(a, b);
  if (shape_product_overflows((uint64_t)shape_magnitude(a), (uint64_t)shape_magnitude(b)))
    return SHAPE_FAULT_OVERFLOW;
  return shape_is_fault(a * b) ? SHAPE_FAULT_OVERFLOW : a * b;
}

// With the sign of `a`, as in C.
SHAPE_SIGNED_FUNCTION int64_t shape_signed_remainder(int64_t a, int64_t b) {
  if (shape_is_fault(a) || shape_is_fault(b)) return shape_first_fault(a, b);
  return b == 0 ? SHAPE_FAULT_MISMATCH : a % b;
}

// The quotient must be exact.
SHAPE_SIGNED_FUNCTION int64_t shape_signed_divide(int64_t a, int64_t b) {
  int64_t rest = shape_signed_remainder(a, b);
  if (shape_is_fault(rest)) return rest;
  if (rest != 0) return SHAPE_FAULT_MISMATCH;
  return shape_is_fault(a / b) ? SHAPE_FAULT_OVERFLOW : a / b;
}

SHAPE_SIGNED_FUNCTION int64_t shape_signed_floor_div(int64_t a, int64_t b) {
  int64_t rest = shape_signed_remainder(a, b);
  if (shape_is_fault(rest)) return rest;
  bool was_rounded_up = rest != 0 && (rest < 0) != (b < 0);
  return shape_signed_add(a / b, was_rounded_up ? -1 : 0);
}

SHAPE_SIGNED_FUNCTION int64_t shape_signed_ceil_div(int64_t a, int64_t b) {
  int64_t rest = shape_signed_remainder(a, b);
  if (shape_is_fault(rest)) return rest;
  bool was_rounded_down = rest != 0 && (rest < 0) == (b < 0);
  return shape_signed_add(a / b, was_rounded_down ? 1 : 0);
}

SHAPE_SIGNED_FUNCTION int64_t shape_signed_min(int64_t a, int64_t b) {
  return a < b ? a : b; // a fault is below every number
}

SHAPE_SIGNED_FUNCTION int64_t shape_signed_max(int64_t a, int64_t b) {
  if (shape_is_fault(a) || shape_is_fault(b)) return shape_first_fault(a, b);
  return a > b ? a : b;
}

// `value`, which must be `expected`.
SHAPE_SIGNED_FUNCTION int64_t shape_signed_expect(int64_t value, int64_t expected) {
  return value == expected || shape_is_fault(value) ? value : SHAPE_FAULT_MISMATCH;
}

#endif
