// shape_copy with a packed type on either side. The loops are those of generated code, in
// <shape/detail/packed/rows.h>. This file picks their stages by element type, and does the casts
// between the stages with the library's own kernels.
#include "copy.h"

#include <shape/detail/packed/rows.h>

static shape_decoder *decoder_of(shape_dtype dtype) {
#define CASE_DECODER(dtype, name, ...)                                                             \
  case dtype: return shape_decode_##name;
  switch (dtype) {
    SHAPE_PACKED_DTYPES(CASE_DECODER)
  default: return NULL;
  }
}

static shape_encoder *encoder_of(shape_dtype dtype) {
  switch (dtype) {
  case SHAPE_I4: return shape_encode_i4;
  case SHAPE_U4: return shape_encode_u4;
  case SHAPE_Q4_0: return shape_encode_q4_0;
  case SHAPE_Q8_0: return shape_encode_q8_0;
  default: return NULL;
  }
}

// Nearly all chunks of a copy are alike, so the kernel for the last one is kept.
typedef struct {
  shape_transfer transfer; // between the unpacked types
  bool is_scaled;
  shape_loop loop; // the last one, or one with an extent of 0
  bool has_call;   // for that loop
  shape_call call;
} chunk_cast;

static bool is_same_loop(shape_loop a, shape_loop b) {
  return a.extent == b.extent && a.dst == b.dst && a.src == b.src && a.scale == b.scale;
}

static bool prepare_call(chunk_cast *cast) {
  const shape_transfer *transfer = &cast->transfer;
  const shape_loop *loop = &cast->loop;
  shape_nest nest = {
      .is_scaled = cast->is_scaled,
      .count = 1,
      .loop = {{.extent = loop->extent, .dst = loop->dst, .src = loop->src, .scale = loop->scale}}};
  shape_nest_simplify(&nest);
  shape_task task;
  if (!shape_choose_library_task(&task, &nest, transfer->to, transfer->from, transfer->width))
    return false;
  shape_kernel *kernel = shape_find_kernel(&task, transfer->to, transfer->from, transfer->width);
  if (kernel) shape_call_prepare(&cast->call, kernel, &task, transfer->to, transfer->from);
  return kernel != NULL;
}

// Where no one kernel does a chunk, it is copied as any tensor of rank 1 is.
static void plan_chunk(const chunk_cast *cast, void *dst, const void *src, shape_values values) {
  const shape_loop *loop = &cast->loop;
  const shape_layout to = {.rank = 1, .extent = {loop->extent}, .stride = {loop->dst}};
  const shape_layout from = {.rank = 1, .extent = {loop->extent}, .stride = {loop->src}};
  const shape_mapping mapping = {
      .dst = &to, .src = &from, .is_scaled = cast->is_scaled, .scale_axis = loop->scale ? 0 : -1};
  shape_transfer transfer = cast->transfer;
  transfer.dst = dst;
  transfer.src = src;
  transfer.values = values;
  shape_copy_checked(&mapping, &transfer);
}

static void cast_chunk(void *context, void *dst, const void *src, shape_loop loop,
                       shape_values values) {
  chunk_cast *cast = context;
  if (!is_same_loop(loop, cast->loop)) {
    cast->loop = loop;
    cast->has_call = prepare_call(cast);
  }
  if (cast->has_call)
    shape_call_run(&cast->call, dst, src, &values);
  else
    plan_chunk(cast, dst, src, values);
}

// ggml's blocks cannot be changed a value at a time, nor turned to run along another axis.
static bool can_write(const shape_mapping *mapping, shape_dtype to, shape_dtype from) {
  if (!shape_dtype_is_quantised(to)) return true;
  if (mapping->start) return false;
  if (to != from || mapping->is_scaled) return shape_dtype_is_writable(to);
  return shape_row_axis(mapping->dst) == shape_row_axis(mapping->src) ||
         shape_layout_span(mapping->dst) == 0;
}

// The count of values if both sides are dense and row-major, and otherwise -1.
static ptrdiff_t length_as_one_run(const shape_layout *dst, const shape_layout *src) {
  if (dst->block_count > 0 || src->block_count > 0) return -1;
  int64_t count = 1;
  for (int axis = dst->rank - 1; axis >= 0; axis--) {
    if (dst->extent[axis] == 1) continue;
    if (dst->stride[axis] != count || src->stride[axis] != count) return -1;
    count *= dst->extent[axis];
  }
  return (ptrdiff_t)count;
}

// Programs decode a matrix a row at a time, and the loops would take longer than a short row does.
static bool decode_one_run(const shape_mapping *mapping, const shape_transfer *transfer) {
  bool only_decodes = !mapping->is_scaled && !mapping->start && transfer->parts == 1 &&
                      transfer->to == shape_unpacked_dtype(transfer->from);
  ptrdiff_t count = only_decodes ? length_as_one_run(mapping->dst, mapping->src) : -1;
  shape_decoder *decode = decoder_of(transfer->from);
  if (count < 0 || !decode) return false;
  decode(transfer->dst, transfer->src, 0, 1, count);
  return true;
}

shape_status shape_copy_packed(const shape_mapping *mapping, const shape_transfer *transfer,
                               ptrdiff_t dst_origin, ptrdiff_t src_origin) {
  if (!can_write(mapping, transfer->to, transfer->from)) return SHAPE_UNSUPPORTED;
  if (dst_origin == 0 && src_origin == 0 && decode_one_run(mapping, transfer)) return SHAPE_OK;
  chunk_cast cast; // its call is large, and is not read before it is prepared
  cast.transfer = (shape_transfer){.to = shape_unpacked_dtype(transfer->to),
                                   .from = shape_unpacked_dtype(transfer->from),
                                   .width = transfer->width,
                                   .parts = 1};
  cast.is_scaled = mapping->is_scaled;
  cast.loop = shape_loop_of(0, 0, 0);

  shape_packed_job job = shape_packed_job_of(transfer->dst, transfer->to, mapping->dst,
                                             transfer->src, transfer->from, mapping->src);
  job.dst_origin = dst_origin;
  job.src_origin = src_origin;
  job.starts = mapping->start;
  job.is_scaled = mapping->is_scaled;
  job.scaled_axis = mapping->scale_axis;
  job.values = transfer->values;
  job.decode = decoder_of(transfer->from);
  job.cast = cast_chunk;
  job.cast_context = &cast;
  job.encode = encoder_of(transfer->to);
  shape_packed_convert(&job, transfer->part, transfer->parts);
  return SHAPE_OK;
}
