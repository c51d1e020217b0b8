// Writes one row of a packed conversion: its fill, its padding, and the values from the source.
// Those go through the job's stages a chunk at a time. Where the cast would change nothing and the
// plain side lies together, they skip it and are not cut into chunks.
#ifndef SHAPE_DETAIL_PACKED_CHUNKS_H
#define SHAPE_DETAIL_PACKED_CHUNKS_H

#include <shape/detail/packed/job.h>

// The values in a chunk: whole blocks of every type.
#define SHAPE_CHUNK_VALUES 256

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

#endif
