// Prepares a detector's input: reads a BMP image, centres it in a square, normalises its colours
// and saves the three planes for NumPy. One conversion does all of that.
//
//   letterbox IN.bmp OUT.npy
#include "detector.shape.h"

#include <shape/inspect.h>
#include <stdio.h>

// The two headers with which a BMP file begins. Later versions add fields after these.
typedef struct {
  uint8_t magic[2], file_bytes[4], reserved[4], pixels_at[4];
  uint8_t info_bytes[4], width[4], height[4], planes[2], bits[2], compression[4], rest[20];
} bmp_header;

// A field of the header, whose bytes are the least significant first.
static uint32_t number(const uint8_t *bytes, size_t count) {
  uint32_t value = 0;
  while (count > 0) value = value << 8 | bytes[--count];
  return value;
}
#define FIELD(name) number(header.name, sizeof header.name)

// Gives what went wrong, or NULL.
static const char *read_bitmap(detector_bitmap *bitmap, FILE *file) {
  static uint8_t pixels[DETECTOR_SIDE * DETECTOR_SIDE * 3];
  bmp_header header;
  if (fread(&header, sizeof header, 1, file) != 1 || FIELD(magic) != ('B' | 'M' << 8))
    return "not a BMP image";
  if (FIELD(info_bytes) < 40 || FIELD(bits) != 24 || FIELD(compression) != 0)
    return "not 24 bits a pixel without compression";
  if (FIELD(height) > INT32_MAX) return "its rows run from the top down";
  if (FIELD(height) > DETECTOR_SIDE || FIELD(width) > DETECTOR_SIDE)
    return "larger than the detector's input";

  size_t bytes = 0;
  shape_status status = detector_bitmap_bytes(&bytes, FIELD(height), FIELD(width));
  if (status == SHAPE_OK)
    status = detector_bitmap_init(bitmap, pixels, sizeof pixels, FIELD(height), FIELD(width));
  if (status != SHAPE_OK) return shape_status_text(status);
  if (FIELD(pixels_at) < sizeof header || FIELD(pixels_at) > INT32_MAX)
    return "its header puts the pixels where they cannot be";
  if (fseek(file, (long)FIELD(pixels_at), SEEK_SET) != 0 || fread(pixels, 1, bytes, file) != bytes)
    return "the pixels end early";
  return NULL;
}

// Each colour becomes (x / 255 - mean) / deviation, with the figures of ImageNet. The border is 0,
// which is the mean colour.
static shape_status prepare(detector_input *input, const detector_bitmap *bitmap) {
  static const float mean[] = {0.485F, 0.456F, 0.406F}, deviation[] = {0.229F, 0.224F, 0.225F};
  float scale[3], bias[3];
  for (int c = 0; c < 3; c++) {
    scale[c] = 1 / (255 * deviation[c]);
    bias[c] = -mean[c] / deviation[c];
  }
  detector_picture picture = detector_picture_of_const(bitmap);
  ptrdiff_t top = (DETECTOR_SIDE - picture.dim_h) / 2, left = (DETECTOR_SIDE - picture.dim_w) / 2;
  return detector_prepare(input, &picture, scale, bias, top, left, 0.0F);
}

static int fail(const char *path, const char *problem) {
  fprintf(stderr, "%s: %s\n", path, problem);
  return 1;
}

int main(int argc, char **argv) {
  static detector_input input;
  if (argc != 3) {
    fprintf(stderr, "usage: letterbox IN.bmp OUT.npy\nThe image has at most %d pixels a side.\n",
            DETECTOR_SIDE);
    return 2;
  }
  FILE *file = fopen(argv[1], "rb");
  if (!file) return fail(argv[1], "cannot be opened");
  detector_bitmap bitmap = {0};
  const char *problem = read_bitmap(&bitmap, file);
  fclose(file);
  if (problem) return fail(argv[1], problem);

  shape_status status = prepare(&input, &bitmap);
  if (status != SHAPE_OK) return fail(argv[1], shape_status_text(status));
  const shape_tensor planes = detector_input_generic_const(&input);
  status = shape_tensor_save_npy(&planes, argv[2]);
  return status == SHAPE_OK ? 0 : fail(argv[2], shape_status_text(status));
}
