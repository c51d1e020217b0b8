// The library's half of open models and blobs.
#include <shape/detail/algebra.h>
#include <shape/detail/open.h>

// A size within the limit of a layout and of the address space.
static bool is_size(int64_t bytes) {
  return bytes >= 0 && bytes < SHAPE_BYTES_LIMIT && (ptrdiff_t)bytes == bytes;
}

shape_placer shape_placer_start(void *memory, shape_status status) {
  return (shape_placer){.status = status, .memory = memory, .align = 1};
}

static shape_status add_member(shape_placer *placer, int64_t count, uint32_t align,
                               const int64_t *pinned) {
  if (pinned && *pinned < 0) return shape_size_status(*pinned);
  if (pinned && (*pinned & (align - 1))) return SHAPE_MISALIGNED;
  int64_t bytes = shape_checked_multiply((int64_t)placer->each, count);
  if (bytes == 0) return SHAPE_OK; // an empty member takes no room, and asks for no alignment
  int64_t taken = (int64_t)placer->bytes;
  int64_t offset = pinned ? *pinned : shape_checked_round_up(taken, align);
  if (offset < taken) return SHAPE_OVERLAP;
  int64_t end = shape_checked_add(offset, bytes);
  if (!is_size(end)) return SHAPE_OVERFLOW;
  placer->offset = (size_t)offset;
  placer->bytes = (size_t)end;
  if (align > placer->align) placer->align = align;
  return SHAPE_OK;
}

void shape_placer_add(shape_placer *placer, shape_status status, int64_t count, uint32_t align,
                      const int64_t *pinned) {
  if (placer->status == SHAPE_OK) placer->status = status;
  if (placer->status == SHAPE_OK) placer->status = add_member(placer, count, align, pinned);
}

void shape_placer_add_model(shape_placer *placer, shape_placer inner, int64_t count, uint32_t align,
                            const int64_t *pinned) {
  placer->each = inner.bytes;
  if (inner.align > align) align = inner.align;
  shape_placer_add(placer, inner.status, count, align, pinned);
}

void *shape_placer_element(const shape_placer *placer, ptrdiff_t index) {
  if (placer->each == 0) return NULL;
  return placer->memory + placer->offset + (size_t)index * placer->each;
}

shape_placer shape_placer_finish(shape_placer placer) {
  int64_t bytes = shape_checked_round_up((int64_t)placer.bytes, placer.align);
  if (placer.status == SHAPE_OK && !is_size(bytes)) placer.status = SHAPE_OVERFLOW;
  placer.bytes = (size_t)bytes;
  return placer;
}

shape_status shape_halves_copy(const shape_halves *dst, const shape_halves *src, bool with_diff) {
  if (dst->bytes != src->bytes) return SHAPE_MISMATCH;
  if (dst->read_only) return SHAPE_READ_ONLY;
  if (dst->data == src->data || dst->bytes == 0) return SHAPE_OK;
  SHAPE_MEMCPY(dst->data, src->data, dst->bytes);
  if (with_diff) SHAPE_MEMCPY(dst->diff, src->diff, dst->bytes);
  return SHAPE_OK;
}
