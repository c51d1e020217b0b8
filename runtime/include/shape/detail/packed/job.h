// A conversion with a packed type on either side, or on both. Start reading here.
//
// It needs no plan, since blocks leave no choice of loops: it goes row by row along the packed
// side's row axis, or the destination's if both are packed. A row passes in chunks through up to
// three stages:
//
//   q4_0 blocks --decode--> floats --cast--> the destination's f16
//   the source's f32 --cast--> int8_t --encode--> i4 pairs
//
// The caller passes the stages that its types need, so that no others are compiled. rows.h walks
// the rows, and chunks.h takes each through the stages.
#ifndef SHAPE_DETAIL_PACKED_JOB_H
#define SHAPE_DETAIL_PACKED_JOB_H

#include <shape/detail/convert/patch.h>
#include <shape/detail/packed/decode.h>
#include <shape/detail/packed/encode.h>
#include <shape/detail/packed/layout.h>

// Casts, and scales if the job says so, between the unpacked types of the two sides.
typedef void shape_caster(void *context, void *dst, const void *src, shape_loop loop,
                          shape_values values);

// Both layouts have the destination's order of axes, and suit their types. The destination's
// elements do not overlap. A quantised destination has no padding, and unless it keeps the source's
// bits it has an encoder. If it does keep them, both sides have the same row axis.
typedef struct shape_packed_job {
  void *dst;
  const void *src;
  shape_dtype to, from;
  const shape_layout *dst_layout, *src_layout;
  ptrdiff_t dst_origin, src_origin; // the offset of each side's first element from its pointer
  int row_axis; // has a stride of 1 in the packed side, or the destination if both are; or is -1
  const int64_t *starts; // where on each axis the source lands; NULL for zeros
  bool is_scaled;
  int scaled_axis; // -1 if there is one pair for all
  shape_values values;

  shape_decoder *decode; // NULL if the source is plain
  shape_caster *cast;
  void *cast_context;
  shape_encoder *encode; // NULL if the destination is plain
} shape_packed_job;

// A job without scales, padding or stages, to which the caller adds.
SHAPE_FUNCTION shape_packed_job shape_packed_job_of(void *dst, shape_dtype to,
                                                    const shape_layout *dst_layout, const void *src,
                                                    shape_dtype from,
                                                    const shape_layout *src_layout) {
  shape_packed_job job;
  job.dst = dst;
  job.src = src;
  job.to = to;
  job.from = from;
  job.dst_layout = dst_layout;
  job.src_layout = src_layout;
  job.dst_origin = 0;
  job.src_origin = 0;
  job.row_axis = shape_row_axis(shape_dtype_is_packed(to) ? dst_layout : src_layout);
  job.starts = NULL;
  job.is_scaled = false;
  job.scaled_axis = -1;
  job.values = shape_values_of(NULL, NULL, 0);
  job.decode = NULL;
  job.cast = NULL;
  job.cast_context = NULL;
  job.encode = NULL;
  return job;
}

#endif
