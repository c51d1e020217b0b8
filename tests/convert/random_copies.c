// shape_copy on seeded random layouts and on every pair of element types, at each vector width that
// the machine has, whole and in shares, some of them flipped, scaled or padded. It needs only the C
// library, so it also runs under qemu.
//
//   random_copies [COUNT]
#include "copy/copy.h"
#include "support/random.h"
#include "trial.h"

#include <shape/detail/algebra.h>
#include <shape/detail/traits.h>

#include <float.h>
#include <stdio.h>
#include <stdlib.h>

#define PICK(seed, array) (array)[random_next(seed) % (sizeof(array) / sizeof *(array))]

static int random_extents(int64_t *extents, uint64_t *seed) {
  static const int usual[] = {1, 2, 3, 3, 4, 5, 8, 9, 16, 17, 32, 49, 64, 128, 256, 1024};
  int rank = random_next(seed) % 16 ? random_between(seed, 2, 4) : random_between(seed, 0, 7);
  int64_t count, limit = random_next(seed) % 32 ? 6000 : 150000;
  if (random_next(seed) % 6 == 0) limit = 100;
  do {
    for (int axis = 0; axis < rank; axis++)
      extents[axis] = rank > 4                ? random_between(seed, 1, 5)
                      : random_next(seed) % 4 ? PICK(seed, usual)
                                              : random_between(seed, 0, 300);
  } while (shape_count(extents, rank, &count) || count > limit);
  return rank;
}

static void random_arrangement(shape_arrangement *arrangement, int rank, uint64_t *seed) {
  static const int blocks[] = {1, 2, 3, 4, 4, 8, 8, 16, 16, 12};
  *arrangement = (shape_arrangement){0};
  for (int axis = 0; axis < rank; axis++) {
    int place = random_next(seed) % 2 ? axis : random_between(seed, 0, axis);
    arrangement->order[axis] = arrangement->order[place];
    arrangement->order[place] = axis;
    if (random_next(seed) % 12 == 0) arrangement->pitch[axis] = PICK(seed, blocks);
  }
  while (rank && arrangement->block_count < 3 && random_next(seed) % 4 == 0)
    arrangement->block[arrangement->block_count++] =
        (shape_block){random_between(seed, 0, rank - 1), PICK(seed, blocks), 0};
}

// A computed layout, or a view of one that leaves gaps or, in a source, repeats elements.
static void random_layout(shape_layout *layout, const int64_t *extents, int rank, bool is_source,
                          uint64_t *seed) {
  shape_arrangement arrangement;
  int64_t whole[SHAPE_MAX_RANK], span;
  do {
    random_arrangement(&arrangement, rank, seed);
    for (int axis = 0; axis < rank; axis++)
      whole[axis] = extents[axis] + (random_next(seed) % 12 == 0);
  } while (shape_layout_arrange(layout, whole, rank, &arrangement, &span) || span > 1000000);
  for (int axis = 0; axis < rank; axis++) {
    layout->extent[axis] = extents[axis];
    if (is_source && random_next(seed) % 40 == 0 && !shape_layout_is_blocked(layout, axis))
      layout->stride[axis] = 0;
    if (random_next(seed) % 8 == 0 && !shape_layout_is_blocked(layout, axis))
      layout->stride[axis] = -layout->stride[axis];
  }
}

// The reference needs a long double that holds these.
static bool is_too_wide(shape_dtype dtype) {
  return LDBL_MANT_DIG < 64 && (dtype == SHAPE_I64 || dtype == SHAPE_U64);
}

// Scales a trial whose layouts are set, unless a type forbids it. The caller frees the result,
// which holds exactly the scales and biases.
static float *add_scale(trial *t, uint64_t *seed) {
  if (t->dst.dtype == SHAPE_F64 || t->src.dtype == SHAPE_F64) return NULL;
  int axis = random_between(seed, -1, t->src.layout.rank - 1);
  size_t count = axis < 0 ? 1 : (size_t)t->src.layout.extent[axis];
  float *pairs = malloc(2 * count * sizeof *pairs + 1);
  if (!pairs) abort();
  for (size_t i = 0; i < 2 * count; i++) pairs[i] = (float)random_between(seed, -999, 999) / 317;
  t->options.scale_axis = axis;
  t->options.scale = pairs;
  t->options.bias = random_next(seed) % 4 ? pairs + count : NULL;
  return pairs;
}

// Shortens the source on some axes, and chooses where it lands and the fill.
static void add_pad(trial *t, int64_t *extents, int rank, uint64_t *seed) {
  for (int axis = 0; axis < rank; axis++) {
    if (random_next(seed) % 2) continue;
    int most = random_next(seed) % 2 && extents[axis] > 2 ? 2 : (int)extents[axis];
    int spare = random_between(seed, 0, most);
    extents[axis] -= spare;
    t->options.start[axis] = random_between(seed, 0, spare);
  }
  reference_fill(&t->options.fill, t->dst.dtype, 1, seed);
}

static bool has_equal_extents(const trial *t) {
  for (int axis = 0; axis < t->dst.layout.rank; axis++)
    if (t->dst.layout.extent[axis] != t->src.layout.extent[axis]) return false;
  return true;
}

static void copy_in_parts(const trial *t, int width, int parts) {
  const reference_options *options = &t->options;
  shape_mapping mapping = {.dst = &t->dst.layout, .src = &t->src.layout, .scale_axis = -1};
  if (!has_equal_extents(t)) mapping.start = options->start;
  mapping.is_scaled = options->scale != NULL;
  if (mapping.is_scaled) mapping.scale_axis = options->scale_axis;
  uint64_t fill = shape_fill_bits(t->dst.dtype, &options->fill, t->dst.dtype);
  shape_transfer transfer = {t->dst.data,
                             t->src.data,
                             t->dst.dtype,
                             t->src.dtype,
                             shape_values_of(options->scale, options->bias, fill),
                             width,
                             0,
                             parts};
  for (; transfer.part < parts; transfer.part++) shape_copy_checked(&mapping, &transfer);
}

static bool passes_at_each_width(trial *t, bool is_scaled, uint64_t *seed) {
  if (is_too_wide(t->dst.dtype) || is_too_wide(t->src.dtype)) t->dst.dtype = t->src.dtype;
  float *pairs = is_scaled && !is_too_wide(t->src.dtype) ? add_scale(t, seed) : NULL;
  bool passes = true;
  trial_start(t, seed);
  for (int width = shape_copy_width(); width >= 0; width = width > 16 ? width / 2 : width - 16) {
    int parts = random_next(seed) % 4 ? 1 : random_between(seed, 2, 7);
    char label[64];
    snprintf(label, sizeof label, "width %d in %d parts", width, parts);
    copy_in_parts(t, width, parts);
    if (!trial_passes(t, label)) passes = false;
  }
  if (!t->options.scale && has_equal_extents(t)) {
    // The public function has short cuts of its own.
    if (shape_copy(&t->dst, &t->src) != SHAPE_OK || !trial_passes(t, "shape_copy")) passes = false;
  }
  trial_free(t);
  free(pairs);
  t->options = (reference_options){0};
  return passes;
}

int main(int argc, char **argv) {
  static const shape_dtype common[] = {SHAPE_U8,  SHAPE_U8,  SHAPE_F16,
                                       SHAPE_F32, SHAPE_F32, SHAPE_F64};
  long count = argc > 1 ? strtol(argv[1], NULL, 10) : 1000;
  uint64_t seed = random_seed(1);
  int failures = 0;
  trial t = {0};
  for (int pair = 0; pair < 13 * 13; pair++) {
    t.dst.dtype = (shape_dtype)(pair / 13);
    t.src.dtype = (shape_dtype)(pair % 13);
    shape_layout_arrange(&t.dst.layout, (int64_t[]){count + 17}, 1, NULL, NULL);
    t.src.layout = t.dst.layout;
    failures += !passes_at_each_width(&t, false, &seed);
    failures += !passes_at_each_width(&t, true, &seed);
  }
  for (long i = 0; i < count && failures < 10; i++) {
    int64_t extents[SHAPE_MAX_RANK];
    int rank = random_extents(extents, &seed);
    t.dst.dtype = t.src.dtype = PICK(&seed, common);
    if (i % 6 == 1) t.dst.dtype = PICK(&seed, common);
    if (i % 6 == 2) {
      t.dst.dtype = random_next(&seed) % 2 ? SHAPE_BF16 : SHAPE_I8;
      t.src.dtype = SHAPE_F32;
    }
    if (i % 3 == 0) {
      t.dst.dtype = (shape_dtype)random_between(&seed, 0, SHAPE_PLAIN_DTYPE_COUNT - 1);
      t.src.dtype = (shape_dtype)random_between(&seed, 0, SHAPE_PLAIN_DTYPE_COUNT - 1);
    }
    random_layout(&t.dst.layout, extents, rank, false, &seed);
    if (random_next(&seed) % 4 == 0) add_pad(&t, extents, rank, &seed);
    random_layout(&t.src.layout, extents, rank, true, &seed);
    failures += !passes_at_each_width(&t, random_next(&seed) % 4 == 0, &seed);
  }
  printf("%d failures, with vectors of up to %d bytes\n", failures, shape_copy_width());
  return failures > 0;
}
