// twin.c with std::mdspan.
#include <mdspan>

void brighten(std::mdspan<float, std::extents<ptrdiff_t, 3, 224, 224>> image, float gain) {
  for (ptrdiff_t c = 0; c < image.extent(0); c++)
    for (ptrdiff_t y = 0; y < image.extent(1); y++)
      for (ptrdiff_t x = 0; x < image.extent(2); x++) image[c, y, x] *= gain;
}
