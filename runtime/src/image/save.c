// Saves a model as an image, with zeros for its padding, so that equal values give equal files. The
// model is read twice, for the checksum and then for the file, which may be a pipe.
#include "../file/file.h"

#include <shape/detail/algebra.h>
#include <shape/detail/generated.h>
#include <shape/detail/image.h>
#include <shape/detail/packed/element.h>
#include <shape/detail/traits.h>
#include <shape/iterator.h>

#if __STDC_HOSTED__
#include <errno.h>
#include <stdlib.h>

typedef struct {
  const unsigned char *model;
  const shape_image_type *type;
  shape_save_parts *parts;
} job;

struct shape_saver {
  const unsigned char *model;
  size_t done;  // bytes of the model
  FILE *stream; // NULL while the checksum is taken
  shape_checksum sum;
  bool failed;
};

static void put(shape_saver *saver, const void *bytes, size_t size) {
  if (!saver->stream)
    shape_checksum_add(&saver->sum, bytes, size);
  else if (!saver->failed)
    saver->failed = fwrite(bytes, 1, size, saver->stream) != size;
}

static void put_zeros(shape_saver *saver, size_t size) {
  static const unsigned char zeros[512] = {0};
  for (; size > sizeof zeros; size -= sizeof zeros) put(saver, zeros, sizeof zeros);
  put(saver, zeros, size);
}

static void put_part(shape_saver *saver, size_t at, const void *bytes, size_t size) {
  put_zeros(saver, at - saver->done);
  put(saver, bytes, size);
  saver->done = at + size;
}

void shape_save_bytes(shape_saver *saver, size_t at, size_t bytes) {
  put_part(saver, at, saver->model + at, bytes);
}

// Copies the `count` elements from `offset` on. Only 4-bit integers can leave part of a block out.
static void copy_run(unsigned char *copy, const unsigned char *original, shape_dtype dtype,
                     ptrdiff_t offset, ptrdiff_t count) {
  if (dtype == SHAPE_I4 || dtype == SHAPE_U4) {
    for (ptrdiff_t i = offset; i < offset + count; i++)
      shape_store_u4(copy, i, shape_load_u4(original, i));
    return;
  }
  ptrdiff_t at = (ptrdiff_t)shape_offset_bytes(offset, dtype);
  SHAPE_MEMCPY(copy + at, original + at, (size_t)shape_offset_bytes(count, dtype));
}

// Strides may interleave, so runs do not always come in rising order: they are gathered in a copy.
// The iterator takes no packed type, so it walks a tensor of bytes with the same layout, whose
// addresses give the offsets of the runs.
void shape_save_elements(shape_saver *saver, size_t at, shape_dtype dtype,
                         const shape_layout *layout) {
  int64_t span = shape_layout_span(layout), bytes = shape_span_bytes(span, dtype, 1);
  unsigned char *copy = saver->failed ? NULL : calloc((size_t)(span > bytes ? span : bytes), 1);
  if (!copy) {
    if (!saver->failed) errno = ENOMEM;
    saver->failed = true;
    return;
  }
  shape_tensor stand_in = shape_tensor_from(copy, SHAPE_U8, true, layout);
  shape_iterator run;
  saver->failed = shape_iterator_init(&run, &stand_in, SHAPE_MEMORY_ORDER) != SHAPE_OK;
  while (!saver->failed && shape_iterator_next(&run))
    copy_run(copy, saver->model + at, dtype, (unsigned char *)run.data - copy,
             (ptrdiff_t)run.count);
  put_part(saver, at, copy, (size_t)bytes);
  free(copy);
}

static bool put_image(shape_saver *saver, const job *j, uint64_t checksum) {
  unsigned char header[SHAPE_IMAGE_HEADER_BYTES];
  shape_image_header(header, j->type, checksum);
  put(saver, header, sizeof header);
  put_zeros(saver, shape_image_start(j->type) - sizeof header);
  j->parts(saver, 0);
  put_zeros(saver, (size_t)j->type->bytes - saver->done);
  return !saver->failed;
}

static bool write_image(FILE *stream, const void *context) {
  const job *j = context;
  shape_saver first = {.model = j->model}, second = {.model = j->model, .stream = stream};
  shape_checksum_start(&first.sum);
  return put_image(&first, j, 0) && put_image(&second, j, shape_checksum_value(&first.sum));
}

shape_status shape_image_save(const void *model, const shape_image_type *type,
                              shape_save_parts *parts, const char *path) {
  if (!model && type->bytes) return SHAPE_BAD_ARGUMENT;
  return shape_output_write(path, write_image, &(job){model, type, parts});
}

#endif
