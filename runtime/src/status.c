#include <shape/status.h>

const char *shape_status_text(shape_status status) {
  switch (status) {
  case SHAPE_OK: return "no error";
  case SHAPE_NEGATIVE: return "an extent or stride is negative";
  case SHAPE_OVERFLOW: return "the size is too large";
  case SHAPE_BAD_RANK: return "the rank is outside 0 to 12";
  case SHAPE_BAD_AXIS: return "the axis is absent or repeated";
  case SHAPE_BAD_ARGUMENT: return "an argument is invalid";
  case SHAPE_OUT_OF_RANGE: return "the index is out of range";
  case SHAPE_MISMATCH: return "the shapes, layouts or element types differ";
  case SHAPE_BLOCKED_AXIS: return "the axis is blocked";
  case SHAPE_NOT_CONTIGUOUS: return "no single stride describes the axes";
  case SHAPE_OVERLAP: return "the destination's elements overlap";
  case SHAPE_TOO_SHORT: return "the buffer is too short";
  case SHAPE_MISALIGNED: return "the memory is misaligned";
  case SHAPE_READ_ONLY: return "the memory is read-only";
  case SHAPE_EMPTY: return "there are no elements";
  case SHAPE_NO_MEMORY: return "out of memory";
  case SHAPE_UNSUPPORTED: return "not supported by the other format or this target";
  case SHAPE_IO_ERROR: return "the file could not be read or written";
  case SHAPE_NOT_AN_IMAGE: return "not a shapec image";
  case SHAPE_IMAGE_VERSION: return "the image has an unknown format version";
  case SHAPE_IMAGE_BYTE_ORDER: return "the image has the other byte order";
  case SHAPE_IMAGE_LAYOUT: return "the image was packed for another layout";
  case SHAPE_IMAGE_CUT: return "the image is cut short";
  case SHAPE_IMAGE_CHECKSUM: return "the image's checksum is wrong";
  case SHAPE_NOT_FOUND: return "there is no such key";
  case SHAPE_BAD_FILE: return "the weight file is damaged or passes a limit";
  }
  return "unknown status";
}
