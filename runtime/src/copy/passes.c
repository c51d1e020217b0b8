// Conversions in several passes, through buffers in the first cache.
//
// A kernel for every tile and every pair of element types would take minutes to compile. So the
// library has kernels that rearrange, kernels that cast and kernels that scale, and chains them
// here. From i16[h, w] to f16[w, h], for example, one pass transposes into a buffer, the next casts
// that to f32 in another, and the last casts to f16 in the destination.
//
// The passes work on one chunk at a time: a box of the nest that fits a buffer, and that reads and
// writes whole cache lines. The last chunk along each loop is moved back to overlap the one before,
// so all chunks have one shape and the passes are planned once.
#include "copy.h"

#include <shape/detail/signed.h>
#include <shape/detail/traits.h>

#if SHAPE_VECTOR_BYTES

enum {
  BUFFER_BYTES = 16384,
  SOURCE_BYTES = 128, // that a chunk should read in one piece
  MOST_PASSES = 5,    // rearrange, cast to f32, scale, cast again, scatter
};

// Where a pass writes: the destination, or a buffer without gaps in the order of one side.
typedef enum { DESTINATION, DESTINATION_ORDER, SOURCE_ORDER } pass_target;

typedef struct {
  shape_dtype to;
  pass_target target;
  bool scales;
} pass_kind;

typedef struct {
  const shape_transfer *transfer;
  const shape_nest *nest;
  shape_nest chunk;
  shape_nest rest;  // from where the passes so far leave a chunk, to the destination
  shape_dtype type; // in which they leave it
  int count;
  shape_call pass[MOST_PASSES];
  SHAPE_ALIGNAS(SHAPE_CACHE_LINE) char buffer[2][BUFFER_BYTES];
} chain;

static int64_t divide_up(int64_t value, int64_t divisor) {
  return (value - 1) / divisor + 1;
}

// A loop with padding is always taken whole.
static int first_divisible_loop(const shape_nest *nest) {
  return shape_nest_is_padded(nest) ? 1 : 0;
}

// A length of at most `most` that cuts `extent` into about equal pieces, of whole tiles if
// possible.
static int64_t even_length(int64_t extent, int64_t most) {
  if (extent <= most) return extent;
  int64_t grain = 1;
  if (most >= 32) grain = 16;
  if (most >= 512) grain = 64;
  int64_t pieces = divide_up(extent, most / grain * grain);
  return divide_up(divide_up(extent, pieces), grain) * grain;
}

// Of the loops that the chunk does not yet use, the first with the least stride in the source.
static shape_plan_loop *nearest_unused(shape_nest *chunk) {
  shape_plan_loop *nearest = NULL;
  for (int i = first_divisible_loop(chunk); i < chunk->count; i++) {
    shape_plan_loop *loop = &chunk->loop[i];
    if (loop->extent > 1) continue;
    if (!nearest || shape_magnitude(loop->src) < shape_magnitude(nearest->src)) nearest = loop;
  }
  return nearest;
}

// Grows a chunk of at most `room` elements along the source, until it reads `wanted` together.
static void grow_along_source(shape_nest *chunk, const shape_nest *nest, int64_t room,
                              int64_t wanted) {
  while (wanted > 1) {
    shape_plan_loop *loop = nearest_unused(chunk);
    int64_t most = room / shape_nest_size(chunk);
    if (!loop || most < 2) return;
    int64_t extent = nest->loop[loop - chunk->loop].extent;
    int64_t length = extent < 2 * wanted ? extent : wanted;
    loop->extent = length < most ? length : most;
    wanted /= loop->extent;
  }
}

// Spends what is left of the room on the loops in the destination's order.
static void grow_along_destination(shape_nest *chunk, const shape_nest *nest, int64_t room) {
  for (int i = first_divisible_loop(nest); i < nest->count; i++) {
    shape_plan_loop *loop = &chunk->loop[i];
    int64_t each_turn = shape_nest_size(chunk) / loop->extent;
    int64_t length = even_length(nest->loop[i].extent, room / each_turn);
    if (length > loop->extent) loop->extent = length;
  }
}

static void choose_chunk(chain *c) {
  const shape_transfer *transfer = c->transfer;
  int to_bytes = shape_bytes_of(transfer->to), from_bytes = shape_bytes_of(transfer->from);
  int widest = to_bytes > from_bytes ? to_bytes : from_bytes;
  bool may_use_f32 = transfer->to != transfer->from || c->nest->is_scaled;
  if (may_use_f32 && widest < 4) widest = 4;
  int64_t room = BUFFER_BYTES / widest;

  shape_nest *chunk = &c->chunk;
  shape_nest_copy(chunk, c->nest);
  chunk->dst_start = 0;
  chunk->src_start = 0;
  chunk->scale_start = 0;
  for (int i = first_divisible_loop(chunk); i < chunk->count; i++) chunk->loop[i].extent = 1;
  grow_along_source(chunk, c->nest, room,
                    from_bytes == 1 ? SHAPE_CACHE_LINE : SOURCE_BYTES / from_bytes);
  grow_along_destination(chunk, c->nest, room);
}

// Whether, in a buffer, the loop at `index` lies inside the one at `other`.
static bool lies_inside(const shape_nest *nest, int index, int other, pass_target target) {
  int64_t stride = shape_magnitude(nest->loop[index].src);
  int64_t other_stride = shape_magnitude(nest->loop[other].src);
  if (target == SOURCE_ORDER && stride != other_stride) return stride < other_stride;
  return index < other;
}

// The stride of a loop in a buffer. Only one in the destination's order holds the padding too.
static int64_t buffer_stride(const shape_nest *nest, int index, pass_target target) {
  int64_t stride = 1;
  for (int i = 0; i < nest->count; i++) {
    int64_t padding = i == 0 && target == DESTINATION_ORDER ? nest->padding : 0;
    if (lies_inside(nest, i, index, target)) stride *= nest->loop[i].extent + padding;
  }
  return stride;
}

static void drop_scale(shape_nest *nest) {
  nest->is_scaled = false;
  for (int i = 0; i < nest->count; i++) nest->loop[i].scale = 0;
}

// Appends a pass, if the library has a kernel for it.
static bool try_pass(chain *c, pass_kind kind) {
  shape_nest nest, *rest = &c->rest;
  int64_t strides[SHAPE_MAX_LOOPS];
  const int buffered = kind.target == DESTINATION ? 0 : rest->count;
  shape_nest_copy(&nest, rest);
  for (int i = 0; i < buffered; i++) {
    strides[i] = buffer_stride(rest, i, kind.target);
    nest.loop[i].dst = strides[i];
  }
  if (kind.target == SOURCE_ORDER) nest.padding = 0;
  if (!kind.scales) drop_scale(&nest);
  shape_nest_simplify(&nest);

  shape_task task;
  if (!shape_choose_library_task(&task, &nest, kind.to, c->type, c->transfer->width)) return false;
  shape_kernel *kernel = shape_find_kernel(&task, kind.to, c->type, c->transfer->width);
  if (!kernel) return false;
  shape_call_prepare(&c->pass[c->count++], kernel, &task, kind.to, c->type);

  // The next pass reads what this one wrote.
  c->type = kind.to;
  for (int i = 0; i < buffered; i++) rest->loop[i].src = strides[i];
  if (kind.scales) drop_scale(rest);
  if (kind.target == DESTINATION_ORDER) {
    rest->loop[0].extent += rest->padding;
    rest->padding = 0;
  }
  return true;
}

// A pass that neither scales nor writes the destination.
static bool try_cast(chain *c, shape_dtype to, pass_target target) {
  return to != c->type && try_pass(c, (pass_kind){to, target, false});
}

static bool is_rearranged(const chain *c) {
  for (int i = 0; i < c->rest.count; i++)
    if (c->rest.loop[i].src != buffer_stride(&c->rest, i, DESTINATION_ORDER)) return false;
  return !shape_nest_is_padded(&c->rest);
}

static bool try_rearranging(chain *c) {
  return !is_rearranged(c) && try_pass(c, (pass_kind){c->type, DESTINATION_ORDER, false});
}

// Adds the pass into a buffer that gets furthest. There are kernels for every move, for casting a
// whole buffer to f32 and from there, and for scaling f32.
static bool add_buffered_pass(chain *c) {
  if (c->rest.is_scaled)
    return try_pass(c, (pass_kind){SHAPE_F32, DESTINATION_ORDER, true}) || try_rearranging(c) ||
           try_cast(c, SHAPE_F32, DESTINATION_ORDER);
  if (try_cast(c, c->transfer->to, DESTINATION_ORDER)) return true;
  bool f32_is_exact = c->type != c->transfer->to && shape_bytes_of(c->type) < 4;
  return (f32_is_exact && try_cast(c, SHAPE_F32, DESTINATION_ORDER)) || try_rearranging(c);
}

static bool plan_passes(chain *c) {
  shape_dtype to = c->transfer->to;
  // Elements are rearranged in the narrower of the two types where that can be done.
  bool narrows = shape_bytes_of(to) < shape_bytes_of(c->type) && !c->rest.is_scaled;
  bool has_begun = (narrows && try_cast(c, to, SOURCE_ORDER)) || add_buffered_pass(c);
  if (!has_begun) return false;
  while (!try_pass(c, (pass_kind){to, DESTINATION, c->rest.is_scaled}))
    if (c->count == MOST_PASSES - 1 || !add_buffered_pass(c)) return false;
  return true;
}

// The passes use the two buffers in turn.
static void run_passes(chain *c, char *dst, const char *src, const shape_values *values) {
  const char *input = src;
  for (int i = 0; i < c->count; i++) {
    char *output = i == c->count - 1 ? dst : c->buffer[i % 2];
    shape_call_run(&c->pass[i], output, input, values);
    input = output;
  }
}

// Runs the passes on each chunk along the innermost `count` loops.
static void run_chunks(chain *c, int count, char *dst, const char *src, shape_values values) {
  if (count == 0) {
    run_passes(c, dst, src, &values);
    return;
  }
  const shape_plan_loop *loop = &c->nest->loop[count - 1];
  ptrdiff_t dst_stride = (ptrdiff_t)loop->dst * shape_bytes_of(c->transfer->to);
  ptrdiff_t src_stride = (ptrdiff_t)loop->src * shape_bytes_of(c->transfer->from);
  ptrdiff_t length = (ptrdiff_t)c->chunk.loop[count - 1].extent;
  for (ptrdiff_t next = 0; next < loop->extent; next += length) {
    ptrdiff_t i = shape_tile_start(next, length, (ptrdiff_t)loop->extent);
    run_chunks(c, count - 1, dst + i * dst_stride, src + i * src_stride,
               shape_values_at(values, i * (ptrdiff_t)loop->scale));
  }
}

bool shape_copy_in_passes(const shape_transfer *transfer, const shape_nest *nest) {
  chain c; // an initialiser would clear the buffers
  c.transfer = transfer;
  c.nest = nest;
  c.type = transfer->from;
  c.count = 0;
  choose_chunk(&c);
  shape_nest_copy(&c.rest, &c.chunk);
  if (!plan_passes(&c)) return false;
  run_chunks(&c, nest->count,
             transfer->dst + (ptrdiff_t)nest->dst_start * shape_bytes_of(transfer->to),
             transfer->src + (ptrdiff_t)nest->src_start * shape_bytes_of(transfer->from),
             shape_values_at(transfer->values, (ptrdiff_t)nest->scale_start));
  return true;
}

#endif
