// A tensor as a .npy file of format 1.0: a header that is a Python dictionary, then the elements in
// index order and in this machine's byte order.
#include "file/file.h"

#include <shape/detail/algebra.h>
#include <shape/detail/convert/cast.h>
#include <shape/detail/traits.h>
#include <shape/inspect.h>
#include <shape/iterator.h>

#if __STDC_HOSTED__

enum { PREAMBLE_BYTES = 10, HEADER_ALIGN = 64, HEADER_BYTES = 384, STAGE_BYTES = 4096 };

static shape_dtype saved_dtype(shape_dtype dtype) {
  return dtype == SHAPE_BF16 ? SHAPE_F32 : dtype;
}

static char kind_letter(shape_dtype dtype) {
  if (dtype == SHAPE_BOOL) return 'b';
  if (shape_dtype_is_float(dtype)) return 'f';
  return shape_dtype_is_signed(dtype) ? 'i' : 'u';
}

static char order_letter(int element_bytes) {
  if (element_bytes == 1) return '|';
  return shape_is_big_endian() ? '>' : '<';
}

static bool write_header(FILE *stream, const shape_tensor *tensor) {
  shape_dtype dtype = saved_dtype(tensor->dtype);
  int bytes = shape_dtype_bytes(dtype);
  char text[HEADER_BYTES];
  int length = snprintf(text, sizeof text, "{'descr': '%c%c%d', 'fortran_order': False, 'shape': (",
                        order_letter(bytes), kind_letter(dtype), bytes);
  for (int axis = 0; axis < tensor->layout.rank; axis++)
    length += snprintf(text + length, sizeof text - (size_t)length, "%lld, ",
                       (long long)tensor->layout.extent[axis]);
  int ending = (int)shape_checked_round_up(PREAMBLE_BYTES + length + 3, HEADER_ALIGN) -
               PREAMBLE_BYTES - length;
  length += ending;
  return fprintf(stream, "\x93NUMPY%c%c%c%c%s%-*s\n", 1, 0, length & 0xff, length >> 8, text,
                 ending - 1, ")}") > 0;
}

// Short runs and elements that need a cast are gathered, to spare a call to fwrite for each.
static bool write_elements(FILE *stream, const shape_tensor *tensor) {
  shape_dtype dtype = saved_dtype(tensor->dtype);
  size_t bytes = (size_t)shape_dtype_bytes(dtype), staged = 0;
  size_t source_bytes = (size_t)shape_dtype_bytes(tensor->dtype);
  SHAPE_ALIGNAS(8) char stage[STAGE_BYTES];
  shape_iterator run;
  shape_iterator_init(&run, tensor, SHAPE_INDEX_ORDER);
  while (shape_iterator_next(&run)) {
    for (size_t done = 0, count; done < run.count; done += count) {
      const void *source = (const char *)run.data + done * source_bytes;
      count = dtype == tensor->dtype ? (sizeof stage - staged) / bytes : 1;
      if (count > run.count - done) count = run.count - done;
      if (dtype == tensor->dtype)
        SHAPE_MEMCPY(stage + staged, source, count * bytes);
      else
        shape_cast_element(stage + staged, SHAPE_F32, source, SHAPE_BF16);
      staged = (staged + count * bytes) % sizeof stage;
      if (staged == 0 && fwrite(stage, 1, sizeof stage, stream) < sizeof stage) return false;
    }
  }
  return fwrite(stage, 1, staged, stream) == staged;
}

static bool write_tensor(FILE *stream, const void *tensor) {
  return write_header(stream, tensor) && write_elements(stream, tensor);
}

shape_status shape_tensor_save_npy(const shape_tensor *tensor, const char *path) {
  int64_t count;
  shape_status status = shape_tensor_check(tensor);
  if (!status && shape_dtype_is_packed(tensor->dtype)) status = SHAPE_UNSUPPORTED;
  if (!status) status = shape_count(tensor->layout.extent, tensor->layout.rank, &count);
  if (status) return status;
  if (shape_span_bytes(count, saved_dtype(tensor->dtype), 1) < 0) return SHAPE_OVERFLOW;
  return shape_output_write(path, write_tensor, tensor);
}

#endif
