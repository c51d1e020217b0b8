// Conversions with a packed type on either side, or on both. They need no plan, since blocks leave
// no choice of loops: they go row by row along the packed side's row axis, or the destination's if
// both are packed. A row passes in chunks through up to three stages:
//
//   q4_0 blocks --decode--> floats --cast--> the destination's f16
//   the source's f32 --cast--> int8_t --encode--> i4 pairs
//
// The caller passes the stages that its types need, so that no others are compiled. Where the cast
// would change nothing and the plain side lies together, a row skips it and is not cut into chunks.
#ifndef SHAPE_DETAIL_PACKED_ROWS_H
#define SHAPE_DETAIL_PACKED_ROWS_H

#include <shape/detail/convert/scale.h>
#include <shape/detail/packed/decode.h>
#include <shape/detail/packed/encode.h>
#include <shape/detail/packed/layout.h>

// The values in a chunk: whole blocks of every type.
#define SHAPE_CHUNK_VALUES 256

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

// Where an index of an axis lies, and how far the indices after it continue at one stride.
typedef struct shape_packed_piece {
  ptrdiff_t offset, stride, count;
} shape_packed_piece;

// An axis of -1 is the row of a tensor that has none, and so only one value.
SHAPE_PACKED_FUNCTION shape_packed_piece shape_packed_piece_at(const shape_layout *layout, int axis,
                                                               ptrdiff_t index) {
  ptrdiff_t stride = axis < 0 ? 1 : (ptrdiff_t)layout->stride[axis];
  shape_packed_piece piece = {0, stride, PTRDIFF_MAX};
  for (int i = layout->block_count - 1; i >= 0; i--) {
    const shape_block *block = &layout->block[i];
    if (block->axis != axis || block->size == 1) continue;
    ptrdiff_t size = (ptrdiff_t)block->size;
    bool is_innermost = piece.count == PTRDIFF_MAX;
    if (is_innermost) {
      piece.stride = (ptrdiff_t)block->stride;
      piece.count = size - index % size;
    }
    piece.offset += index % size * (ptrdiff_t)block->stride;
    index /= size;
  }
  piece.offset += index * stride;
  return piece;
}

// The extent of an axis with its block padding.
SHAPE_PACKED_FUNCTION ptrdiff_t shape_padded_extent(const shape_layout *layout, int axis) {
  ptrdiff_t extent = (ptrdiff_t)layout->extent[axis], group = 1;
  for (int i = 0; i < layout->block_count; i++)
    if (layout->block[i].axis == axis) group *= (ptrdiff_t)layout->block[i].size;
  return group == 1 ? extent : (extent + group - 1) / group * group;
}

// A row of the destination. Its indices from `start` to `end` come from the source, the others
// below `extent` get the fill, and those from there to `padded` are block padding.
typedef struct shape_packed_row {
  int axis;
  ptrdiff_t start, end, extent, padded;
  ptrdiff_t dst, src; // the offset of index 0 on each side
  ptrdiff_t pair;     // the index of the scale and bias for the source's index 0
} shape_packed_row;

SHAPE_PACKED_FUNCTION void shape_packed_fill(const shape_packed_job *job,
                                             const shape_packed_row *row, ptrdiff_t first,
                                             ptrdiff_t end, uint64_t bits) {
  int bytes = shape_bytes_of(job->to);
  for (ptrdiff_t i = first; i < end; i++) {
    ptrdiff_t offset = row->dst + shape_packed_piece_at(job->dst_layout, row->axis, i).offset;
    if (job->encode) {
      const uint8_t value = (uint8_t)bits;
      job->encode(job->dst, offset, &value, 1);
    } else {
      shape_store_bits((char *)job->dst + offset * bytes, bytes, bits);
    }
  }
}

// The three stages for `count` values, at most a chunk, from index `first` of the destination on.
SHAPE_PACKED_FUNCTION void shape_packed_chunk(const shape_packed_job *job,
                                              const shape_packed_row *row, ptrdiff_t first,
                                              ptrdiff_t count) {
  float decoded[SHAPE_CHUNK_VALUES], to_encode[SHAPE_CHUNK_VALUES];
  ptrdiff_t to_bytes = shape_bytes_of(shape_unpacked_dtype(job->to));
  ptrdiff_t from_bytes = shape_bytes_of(shape_unpacked_dtype(job->from));
  ptrdiff_t source_first = first - row->start;
  if (job->decode) {
    shape_packed_piece piece = shape_packed_piece_at(job->src_layout, row->axis, source_first);
    job->decode(decoded, job->src, row->src + piece.offset, piece.stride, count);
  }

  // The blocks of a plain side cut the chunk into pieces.
  for (ptrdiff_t done = 0; done < count;) {
    shape_packed_piece to = {done, 1, count - done}, from = to;
    char *dst = (char *)to_encode;
    const char *src = (const char *)decoded;
    if (!job->encode) {
      to = shape_packed_piece_at(job->dst_layout, row->axis, first + done);
      dst = (char *)job->dst + row->dst * to_bytes;
    }
    if (!job->decode) {
      from = shape_packed_piece_at(job->src_layout, row->axis, source_first + done);
      src = (const char *)job->src + row->src * from_bytes;
    }
    bool walks_pairs = job->scaled_axis >= 0 && job->scaled_axis == row->axis;
    ptrdiff_t pair = walks_pairs ? source_first + done : row->pair;
    ptrdiff_t length = shape_least(to.count, from.count);
    job->cast(job->cast_context, dst + to.offset * to_bytes, src + from.offset * from_bytes,
              shape_scaled_loop_of(length, to.stride, from.stride, walks_pairs ? 1 : 0),
              shape_values_at(job->values, pair));
    done += length;
  }

  if (job->encode) job->encode(job->dst, row->dst + first, to_encode, count);
}

// Does as many as it can of those `count` values without a cast, and returns how many.
SHAPE_FUNCTION ptrdiff_t shape_packed_direct(const shape_packed_job *job,
                                             const shape_packed_row *row, ptrdiff_t first,
                                             ptrdiff_t count) {
  shape_packed_piece to = shape_packed_piece_at(job->dst_layout, row->axis, first);
  shape_packed_piece from = shape_packed_piece_at(job->src_layout, row->axis, first - row->start);
  bool lie_together =
      to.stride == 1 && from.stride == 1 && to.count >= count && from.count >= count;
  if (job->is_scaled || !lie_together) return 0;

  ptrdiff_t dst = row->dst + to.offset, src = row->src + from.offset;
  ptrdiff_t to_bytes = shape_bytes_of(job->to), from_bytes = shape_bytes_of(job->from);
  if (job->to == job->from && shape_is_whole_blocks(dst | src, job->to)) {
    ptrdiff_t block = shape_dtype_block(job->to);
    SHAPE_MEMCPY((char *)job->dst + dst / block * to_bytes,
                 (const char *)job->src + src / block * to_bytes,
                 (size_t)(count / block * to_bytes));
    return count - count % block;
  }
  if (job->decode && job->to == shape_unpacked_dtype(job->from)) {
    job->decode((char *)job->dst + dst * to_bytes, job->src, src, 1, count);
    return count;
  }
  if (job->encode && job->from == shape_unpacked_dtype(job->to)) {
    job->encode(job->dst, dst, (const char *)job->src + src * from_bytes, count);
    return count;
  }
  return 0;
}

SHAPE_KERNEL ptrdiff_t shape_clamp(ptrdiff_t value, ptrdiff_t lowest, ptrdiff_t highest) {
  return shape_least(value < lowest ? lowest : value, highest);
}

// Writes the indices of a row from `first` to `end`.
SHAPE_FUNCTION void shape_packed_write_row(const shape_packed_job *job, const shape_packed_row *row,
                                           ptrdiff_t first, ptrdiff_t end) {
  ptrdiff_t copy_first = shape_clamp(row->start, first, end);
  ptrdiff_t copy_end = shape_clamp(row->end, first, end);
  ptrdiff_t fill_end = shape_clamp(row->extent, first, end);
  if (first < copy_first) shape_packed_fill(job, row, first, copy_first, job->values.fill);
  ptrdiff_t i = copy_first;
  if (i < copy_end) i += shape_packed_direct(job, row, i, copy_end - i);
  while (i < copy_end) {
    ptrdiff_t count = shape_least(copy_end - i, SHAPE_CHUNK_VALUES);
    shape_packed_chunk(job, row, i, count);
    i += count;
  }
  if (copy_end < fill_end) shape_packed_fill(job, row, copy_end, fill_end, job->values.fill);
  if (fill_end < end) shape_packed_fill(job, row, fill_end, end, 0);
}

// Whether an axis has no padding, blocks or scales, so that it may become part of a longer row.
SHAPE_FUNCTION bool shape_packed_may_join(const shape_packed_job *job, int axis) {
  return job->dst_layout->block_count == 0 && job->src_layout->block_count == 0 &&
         job->dst_layout->extent[axis] == job->src_layout->extent[axis] && axis != job->scaled_axis;
}

// What all rows have in common. `turns` gets the count of rows along each axis: 1 for the row axis,
// and for those that continue it on both sides and so make it longer.
SHAPE_FUNCTION shape_packed_row shape_packed_rows_of(const shape_packed_job *job,
                                                     ptrdiff_t *turns) {
  const shape_layout *dst = job->dst_layout, *src = job->src_layout;
  int axis = job->row_axis;
  shape_packed_row row = {axis, 0, 1, 1, 1, job->dst_origin, job->src_origin, 0};
  for (int i = 0; i < dst->rank; i++) turns[i] = i == axis ? 1 : shape_padded_extent(dst, i);
  if (axis < 0) return row;

  row.start = job->starts ? (ptrdiff_t)job->starts[axis] : 0;
  row.end = row.start + (ptrdiff_t)src->extent[axis];
  row.extent = (ptrdiff_t)dst->extent[axis];
  row.padded = shape_padded_extent(dst, axis);
  for (bool has_grown = shape_packed_may_join(job, axis); has_grown;) {
    has_grown = false;
    for (int i = 0; i < dst->rank; i++) {
      if (turns[i] <= 1 || !shape_packed_may_join(job, i)) continue;
      bool continues = dst->stride[i] == row.extent * dst->stride[axis] &&
                       src->stride[i] == row.extent * src->stride[axis];
      if (!continues) continue;
      row.end = row.padded = row.extent *= turns[i];
      turns[i] = 1;
      has_grown = true;
    }
  }
  return row;
}

// The row at `indices`. One that lies in the padding of another axis takes nothing from the source.
SHAPE_FUNCTION shape_packed_row shape_packed_row_at(const shape_packed_job *job,
                                                    shape_packed_row row,
                                                    const ptrdiff_t *indices) {
  for (int axis = 0; axis < job->dst_layout->rank; axis++) {
    if (axis == row.axis) continue;
    ptrdiff_t source = indices[axis] - (job->starts ? (ptrdiff_t)job->starts[axis] : 0);
    row.dst += shape_packed_piece_at(job->dst_layout, axis, indices[axis]).offset;
    if (indices[axis] >= job->dst_layout->extent[axis]) row.extent = 0;
    if (source < 0 || source >= job->src_layout->extent[axis]) {
      row.start = row.end = 0;
      continue;
    }
    row.src += shape_packed_piece_at(job->src_layout, axis, source).offset;
    if (axis == job->scaled_axis) row.pair = source;
  }
  return row;
}

// Threads divide a range of positions. In a packed destination a value's position is its offset,
// so that no two threads write to one byte or block. In a plain one, values are counted row by row.
SHAPE_FUNCTION shape_share shape_packed_share(const shape_packed_job *job, ptrdiff_t value_count,
                                              int part, int parts) {
  ptrdiff_t lowest = 0, highest = value_count - 1;
  if (shape_dtype_is_packed(job->to)) {
    lowest = highest = job->dst_origin;
    for (int axis = 0; axis < job->dst_layout->rank; axis++) {
      ptrdiff_t reach =
          (ptrdiff_t)((job->dst_layout->extent[axis] - 1) * job->dst_layout->stride[axis]);
      *(reach < 0 ? &lowest : &highest) += reach;
    }
    lowest -= (ptrdiff_t)shape_index_in_block(lowest, SHAPE_CHUNK_VALUES);
  }
  ptrdiff_t count = highest - lowest + 1;
  shape_share share = {0, count};
  if (part != 0 || parts != 1)
    share = shape_share_of(count, shape_least(count, SHAPE_CHUNK_VALUES), part, parts);
  share.first += lowest;
  return share;
}

// Does one of `parts` shares of a job.
SHAPE_PACKED_FUNCTION void shape_packed_convert(const shape_packed_job *job, int part, int parts) {
  const int rank = job->dst_layout->rank;
  ptrdiff_t turns[SHAPE_MAX_RANK], indices[SHAPE_MAX_RANK] = {0};
  for (int axis = 0; axis < rank; axis++)
    if (job->dst_layout->extent[axis] == 0) return;
  const shape_packed_row rows = shape_packed_rows_of(job, turns);
  ptrdiff_t row_count = 1;
  for (int axis = 0; axis < rank; axis++) row_count *= turns[axis];
  const shape_share share = shape_packed_share(job, row_count * rows.padded, part, parts);

  for (ptrdiff_t number = 0; number < row_count; number++) {
    shape_packed_row row = shape_packed_row_at(job, rows, indices);
    ptrdiff_t position = shape_dtype_is_packed(job->to) ? row.dst : number * row.padded;
    ptrdiff_t first = shape_clamp(share.first - position, 0, row.padded);
    ptrdiff_t end = shape_clamp(share.first + share.count - position, 0, row.padded);
    if (first < end) shape_packed_write_row(job, &row, first, end);
    for (int axis = rank - 1; axis >= 0 && ++indices[axis] == turns[axis]; axis--)
      indices[axis] = 0;
  }
}

#endif
