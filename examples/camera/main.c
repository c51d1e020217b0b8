// Crops a binary PPM image at a position given at run time, converts the crop to planar floats and
// back, and writes it as another PPM.
//
//   camera IN.ppm TOP LEFT OUT.ppm
#include "camera.shape.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

enum { LARGEST_SIDE = 16384 };

// A number in the header and the space after it, skipping comments. -1 if there is none.
static long read_number(FILE *file) {
  long number = -1;
  bool in_comment = false;
  for (int c; !feof(file) && !ferror(file) && (c = getc(file)) != EOF;) {
    if (number >= 0 && isspace(c)) return number;
    in_comment = number < 0 && (c == '#' || (in_comment && c != '\n' && c != '\r'));
    if (in_comment || isspace(c)) continue;
    number = (number < 0 ? 0 : 10 * number) + (c - '0');
    if (!isdigit(c) || number > LARGEST_SIDE) break;
  }
  return -1;
}

// Gives what went wrong, or NULL. The caller frees the frame's data.
static const char *read_frame(camera_frame *frame, FILE *file) {
  char magic[2];
  if (fread(magic, 1, 2, file) != 2 || magic[0] != 'P' || magic[1] != '6')
    return "not a binary PPM";
  long width = read_number(file), height = width < 1 ? -1 : read_number(file);
  if (height < 1 || read_number(file) != 255) return "not 8 bits deep and 1 to 16384 pixels a side";

  size_t bytes = 0;
  void *memory = camera_frame_bytes(&bytes, height, width) == SHAPE_OK ? malloc(bytes) : NULL;
  if (camera_frame_init(frame, memory, bytes, height, width) != SHAPE_OK) {
    free(memory);
    return "too large for memory";
  }
  for (long y = 0; y < height; y++)
    if (fread(camera_frame_at(frame, y, 0, 0), 3, (size_t)width, file) != (size_t)width)
      return "the pixels end early";
  return NULL;
}

// The start of a crop on an axis of this extent, or -1 if it would not fit.
static long crop_start(const char *word, ptrdiff_t extent) {
  char *end;
  long start = strtol(word, &end, 10);
  return end != word && !*end && start <= extent - CAMERA_SIDE ? start : -1;
}

static const char *read_input(camera_input *input, const char *path, const char *top,
                              const char *left) {
  FILE *file = fopen(path, "rb");
  if (!file) return "cannot be opened";
  camera_frame frame = {0};
  const char *problem = read_frame(&frame, file);
  fclose(file);

  long y = crop_start(top, frame.dim_h), x = crop_start(left, frame.dim_w);
  if (!problem && (y < 0 || x < 0)) problem = "has no crop of that size at that position";
  if (!problem) {
    camera_crop crop = camera_crop_of_const(&frame, y, x);
    shape_status status = camera_prepare(input, &crop);
    if (status != SHAPE_OK) problem = shape_status_text(status);
  }
  free(frame.data);
  return problem;
}

static bool write_picture(const camera_picture *picture, const char *path) {
  FILE *file = fopen(path, "wb");
  if (!file) return false;
  bool written = fprintf(file, "P6\n%d %d\n255\n", CAMERA_SIDE, CAMERA_SIDE) > 0 &&
                 fwrite(picture, sizeof *picture, 1, file) == 1;
  return fclose(file) == 0 && written;
}

static double plane_mean(const camera_input *input, int c) {
  double sum = 0;
  for (int y = 0; y < CAMERA_SIDE; y++)
    for (int x = 0; x < CAMERA_SIDE; x++) sum += camera_input_get(input, c, y, x);
  return sum / (CAMERA_SIDE * CAMERA_SIDE);
}

int main(int argc, char **argv) {
  static camera_input input;
  static camera_picture picture;
  if (argc != 5) {
    fprintf(stderr, "usage: camera IN.ppm TOP LEFT OUT.ppm\nThe crop is %d pixels a side.\n",
            CAMERA_SIDE);
    return 2;
  }
  const char *problem = read_input(&input, argv[1], argv[2], argv[3]);
  if (problem) {
    fprintf(stderr, "%s: %s\n", argv[1], problem);
    return 1;
  }
  printf("mean red %.2f, green %.2f, blue %.2f\n", plane_mean(&input, 0), plane_mean(&input, 1),
         plane_mean(&input, 2));

  camera_restore(&picture, &input);
  if (write_picture(&picture, argv[4])) return 0;
  perror(argv[4]);
  return 1;
}
