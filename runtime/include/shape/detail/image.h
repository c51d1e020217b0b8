// The library's half of the generated `_from_image`, `_map` and `_save`.
#ifndef SHAPE_DETAIL_IMAGE_H
#define SHAPE_DETAIL_IMAGE_H

#include <shape/image.h>
#include <shape/tensor.h>

SHAPE_BEGIN_PRIVATE

// What images know of a model's type.
typedef struct shape_image_type {
  uint64_t fingerprint;
  uint64_t bytes;
  uint32_t align;
} shape_image_type;

shape_status shape_image_open(const void **model, const shape_image_type *type, const void *image,
                              size_t bytes);
shape_status shape_image_map(const void **model, const shape_image_type *type, shape_file *file,
                             const char *path);

// A model's padding may hold anything, and is saved as zeros. So its header has a function that
// names all the other bytes, in rising order, for a model that lies `at` bytes into the saved one.
typedef struct shape_saver shape_saver;
typedef void shape_save_parts(shape_saver *saver, size_t at);
void shape_save_bytes(shape_saver *saver, size_t at, size_t bytes);
void shape_save_elements(shape_saver *saver, size_t at, shape_dtype dtype,
                         const shape_layout *layout);

shape_status shape_image_save(const void *model, const shape_image_type *type,
                              shape_save_parts *parts, const char *path);

// The header that comes before a model's bytes, and their checksum: the tool shares these.
enum { SHAPE_IMAGE_HEADER_BYTES = 64 };

// Where the model starts in an image that this release writes.
uint32_t shape_image_start(const shape_image_type *type);

// The checksum covers the whole image, with this header made for a `checksum` of 0.
void shape_image_header(unsigned char header[SHAPE_IMAGE_HEADER_BYTES],
                        const shape_image_type *type, uint64_t checksum);

typedef struct shape_checksum {
  uint64_t lane[4];
  uint64_t total;         // bytes added
  unsigned char rest[32]; // the last total % 32 of them
} shape_checksum;

void shape_checksum_start(shape_checksum *sum);
void shape_checksum_add(shape_checksum *sum, const void *bytes, size_t size);
uint64_t shape_checksum_value(const shape_checksum *sum);

SHAPE_END_PRIVATE

#endif
