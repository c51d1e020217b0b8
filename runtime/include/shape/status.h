// What a function that can fail returns. A function that fails changes nothing.
#ifndef SHAPE_STATUS_H
#define SHAPE_STATUS_H

#include <shape/detail/compiler.h>

SHAPE_BEGIN_C

// The numbers are stable: new ones are added at the end.
typedef enum shape_status {
  SHAPE_OK = 0,
  SHAPE_NEGATIVE,         // an extent or a stride is below zero
  SHAPE_OVERFLOW,         // a size passes 64 bits, 2^61 bytes or the address space
  SHAPE_BAD_RANK,         // a rank is outside 0 to SHAPE_MAX_RANK
  SHAPE_BAD_AXIS,         // an axis is absent, or is named twice
  SHAPE_BAD_ARGUMENT,     // a null pointer, an unknown element type, a step or block below 1
  SHAPE_OUT_OF_RANGE,     // an index or a range is outside its axis
  SHAPE_MISMATCH,         // shapes, layouts or element types differ
  SHAPE_BLOCKED_AXIS,     // a view step cannot apply to a blocked axis
  SHAPE_NOT_CONTIGUOUS,   // no single stride describes the axes
  SHAPE_OVERLAP,          // elements of a destination share memory
  SHAPE_TOO_SHORT,        // a buffer is smaller than the layout
  SHAPE_MISALIGNED,       // an address is not aligned for the type
  SHAPE_READ_ONLY,        // a write to read-only memory
  SHAPE_EMPTY,            // there are no elements to touch
  SHAPE_NO_MEMORY,        // an allocation failed
  SHAPE_UNSUPPORTED,      // the other format or this target cannot express it
  SHAPE_IO_ERROR,         // a file could not be read or written; errno says why
  SHAPE_NOT_AN_IMAGE,     // the bytes do not begin as an image does
  SHAPE_IMAGE_VERSION,    // an image of a format version that this runtime does not know
  SHAPE_IMAGE_BYTE_ORDER, // an image for the other byte order
  SHAPE_IMAGE_LAYOUT,     // an image of another model
  SHAPE_IMAGE_CUT,        // an image that ends early
  SHAPE_IMAGE_CHECKSUM,   // an image whose bytes have changed
  SHAPE_NOT_FOUND,        // weight files have no such key
  SHAPE_BAD_FILE          // a weight file is cut short or damaged, or passes a limit
} shape_status;

// A short phrase in English, never NULL.
const char *shape_status_text(shape_status status);

SHAPE_END_C

#endif
