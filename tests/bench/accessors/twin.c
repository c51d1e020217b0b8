// A file that uses one tensor, timed as it compiles. twin.cpp is the same with std::mdspan.
#include "twin.shape.h"

void brighten(twin_image *image, float gain) {
  for (ptrdiff_t c = 0; c < TWIN_IMAGE_DIM_C; c++)
    for (ptrdiff_t y = 0; y < TWIN_IMAGE_DIM_H; y++)
      for (ptrdiff_t x = 0; x < TWIN_IMAGE_DIM_W; x++) *twin_image_at(image, c, y, x) *= gain;
}
