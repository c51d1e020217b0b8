// Conversions in several passes through buffers in the first cache. A kernel for every tile and
// every pair of element types would take minutes to compile, so shape_copy has kernels that
// rearrange and kernels that cast, and chains them here.
//
// A chunk is a box of the nest that reads and writes whole cache lines. All chunks have one shape,
// since the last along each loop is moved back to overlap, so the passes are planned once.
#include "copy.h"

#if SHAPE_VECTOR_BYTES

enum {
  STAGE_BYTES = 16384,
  SOURCE_BYTES = 128, // that a chunk should read in one piece
  MOST_PASSES = 4,    // rearrange, cast to f32, cast again, scatter
};

// Where a pass writes: the destination, or a buffer in the order of one side.
typedef enum { DESTINATION, DESTINATION_ORDER, SOURCE_ORDER } pass_target;

typedef struct {
  int count;
  int width;
  shape_dtype to, from;
  shape_call call[SHAPE_MAX_TASKS];
} pass;

typedef struct {
  const shape_transfer *transfer;
  const shape_nest *nest;
  shape_nest chunk;
  shape_nest rest; // from where the passes so far leave a chunk, to the destination
  int count;
  pass passes[MOST_PASSES];
  SHAPE_ALIGNAS(SHAPE_CACHE_LINE) char buffer[2][STAGE_BYTES];
} stage;

// Lengthens a loop of the chunk to at most `most` turns, in pieces of about equal length.
static void lengthen(shape_plan_loop *loop, int64_t extent, int64_t most) {
  int64_t grain = most >= 512 ? 64 : most >= 32 ? 16 : 1;
  int64_t pieces = (extent - 1) / (most / grain * grain) + 1;
  int64_t length = extent <= most ? extent : ((extent - 1) / pieces / grain + 1) * grain;
  if (length > loop->extent) loop->extent = length;
}

// The first loop with the least stride in the source that the chunk does not yet use, or -1.
static int nearest_in_source(const shape_nest *chunk) {
  int best = -1;
  for (int i = chunk->padding ? 1 : 0; i < chunk->count; i++)
    if (chunk->loop[i].extent == 1 && (best < 0 || chunk->loop[i].src < chunk->loop[best].src))
      best = i;
  return best;
}

static void choose_chunk(shape_nest *chunk, const shape_nest *nest, int64_t room, int from_bytes) {
  shape_nest_copy(chunk, nest);
  chunk->dst_start = chunk->src_start = 0;
  for (int i = nest->padding ? 1 : 0; i < nest->count; i++) chunk->loop[i].extent = 1;
  int64_t wanted = from_bytes == 1 ? 64 : SOURCE_BYTES / from_bytes;
  for (int i; wanted > 1 && (i = nearest_in_source(chunk)) >= 0;) {
    int64_t extent = nest->loop[i].extent, most = room / shape_nest_size(chunk);
    if (most < 2) break;
    int64_t length = extent < 2 * wanted ? extent : wanted;
    chunk->loop[i].extent = length < most ? length : most;
    wanted /= chunk->loop[i].extent;
  }
  for (int i = nest->padding ? 1 : 0; i < nest->count; i++) {
    shape_plan_loop *loop = &chunk->loop[i];
    lengthen(loop, nest->loop[i].extent, room / (shape_nest_size(chunk) / loop->extent));
  }
}

static bool add_call(void *context, const shape_task *task, const shape_nest *nest) {
  pass *p = context;
  (void)nest;
  shape_kernel *kernel = shape_find_kernel(task, p->to, p->from, p->width);
  if (kernel) shape_call_prepare(&p->call[p->count++], kernel, task, p->to, p->from);
  return kernel != NULL;
}

// The stride of a loop in a buffer that holds the nest without gaps.
static int64_t buffer_stride(const shape_nest *nest, int index, pass_target target) {
  int64_t stride = 1, src = nest->loop[index].src;
  for (int i = 0; i < nest->count; i++) {
    const shape_plan_loop *loop = &nest->loop[i];
    if (target == SOURCE_ORDER && loop->src != src ? loop->src < src : i < index)
      stride *= loop->extent + (i == 0 && target == DESTINATION_ORDER ? nest->padding : 0);
  }
  return stride;
}

// Adds a pass if there are kernels for it.
static bool add_pass(stage *s, shape_dtype to, shape_dtype from, pass_target target) {
  shape_nest nest, *rest = &s->rest;
  int64_t strides[SHAPE_MAX_LOOPS];
  const int buffered = target == DESTINATION ? 0 : rest->count;
  shape_nest_copy(&nest, rest);
  for (int i = 0; i < buffered; i++) nest.loop[i].dst = strides[i] = buffer_stride(rest, i, target);
  if (target == SOURCE_ORDER) nest.padding = 0;
  shape_nest_simplify(&nest);
  pass *p = &s->passes[s->count];
  p->count = 0;
  p->width = s->transfer->width;
  p->to = to;
  p->from = from;
  if (!shape_plan_tasks(&nest, to, from, add_call, p)) return false;
  s->count++;
  for (int i = 0; i < buffered; i++) rest->loop[i].src = strides[i];
  if (target == DESTINATION_ORDER) {
    rest->loop[0].extent += rest->padding;
    rest->padding = 0;
  }
  return true;
}

// Elements are rearranged in the narrower of the two types where that can be done. There are
// kernels for every move, and for casting a whole buffer to f32 and from there.
static void plan_passes(stage *s) {
  shape_dtype to = s->transfer->to, type = s->transfer->from;
  if (shape_dtype_bytes(to) < shape_dtype_bytes(type) && add_pass(s, to, type, SOURCE_ORDER))
    type = to;
  while (s->count == 0 || !add_pass(s, to, type, DESTINATION)) {
    if (type != to && add_pass(s, to, type, DESTINATION_ORDER))
      type = to;
    else if (type != to && shape_dtype_bytes(type) < 4 &&
             add_pass(s, SHAPE_F32, type, DESTINATION_ORDER))
      type = SHAPE_F32;
    else
      add_pass(s, type, type, DESTINATION_ORDER);
  }
}

static void run_chunks(stage *s, int count, char *dst, const char *src) {
  if (count == 0) {
    for (int i = 0; i < s->count; i++)
      for (int j = 0; j < s->passes[i].count; j++)
        shape_call_run(&s->passes[i].call[j], i == s->count - 1 ? dst : s->buffer[i % 2],
                       i == 0 ? src : s->buffer[(i - 1) % 2]);
    return;
  }
  const shape_plan_loop *loop = &s->nest->loop[count - 1];
  ptrdiff_t length = (ptrdiff_t)s->chunk.loop[count - 1].extent;
  for (ptrdiff_t next = 0; next < loop->extent; next += length) {
    ptrdiff_t i = shape_tile_start(next, length, (ptrdiff_t)loop->extent);
    run_chunks(s, count - 1, dst + i * loop->dst * shape_dtype_bytes(s->transfer->to),
               src + i * loop->src * shape_dtype_bytes(s->transfer->from));
  }
}

void shape_copy_in_passes(const shape_transfer *transfer, const shape_nest *nest) {
  stage s;
  int to_bytes = shape_dtype_bytes(transfer->to), from_bytes = shape_dtype_bytes(transfer->from);
  int widest = to_bytes > from_bytes ? to_bytes : from_bytes;
  if (transfer->to != transfer->from && widest < 4) widest = 4; // for passing through f32
  s.transfer = transfer;
  s.nest = nest;
  s.count = 0;
  choose_chunk(&s.chunk, nest, STAGE_BYTES / widest, from_bytes);
  shape_nest_copy(&s.rest, &s.chunk);
  plan_passes(&s);
  run_chunks(&s, nest->count, transfer->dst + nest->dst_start * to_bytes,
             transfer->src + nest->src_start * from_bytes);
}

#endif
