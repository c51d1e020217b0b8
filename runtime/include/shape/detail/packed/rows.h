// Walks the rows of a packed conversion, and gives each thread its share of them. Axes that
// continue the row axis on both sides are joined to it first, so a dense tensor is one long row.
#ifndef SHAPE_DETAIL_PACKED_ROWS_H
#define SHAPE_DETAIL_PACKED_ROWS_H

#include <shape/detail/packed/chunks.h>

// The extent of an axis with its block padding.
SHAPE_PACKED_FUNCTION ptrdiff_t shape_padded_extent(const shape_layout *layout, int axis) {
  ptrdiff_t extent = (ptrdiff_t)layout->extent[axis], group = 1;
  for (int i = 0; i < layout->block_count; i++)
    if (layout->block[i].axis == axis) group *= (ptrdiff_t)layout->block[i].size;
  return group == 1 ? extent : (extent + group - 1) / group * group;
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

// Counts on by one, with the last axis fastest.
SHAPE_FUNCTION void shape_packed_next_row(ptrdiff_t *indices, const ptrdiff_t *turns, int rank) {
  for (int axis = (int)shape_least(rank, SHAPE_MAX_RANK) - 1; axis >= 0; axis--) {
    if (++indices[axis] < turns[axis]) return;
    indices[axis] = 0;
  }
}

// Does one of `parts` shares of a job.
SHAPE_PACKED_FUNCTION void shape_packed_convert(const shape_packed_job *job, int part, int parts) {
  const int rank = job->dst_layout->rank;
  ptrdiff_t turns[SHAPE_MAX_RANK] = {0}, indices[SHAPE_MAX_RANK] = {0};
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
    shape_packed_next_row(indices, turns, rank);
  }
}

#endif
