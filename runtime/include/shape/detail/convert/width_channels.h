// Splitting and interleaving 2, 3 and 4 channels in registers, for one vector width.
//
// Two and four channels take rounds of unzips or zips. With three, the items of one channel all
// lie in different lanes of three vectors, so two blends gather them and one permutation orders
// them. SSE2 has neither, and takes more rounds over six vectors instead.
#ifdef SHAPE_WIDTH

#if SHAPE_X86 && !defined(SHAPE_X86_SSSE3)
#define SHAPE_THIRDS_DEPTH 2 // vectors that each of three channels takes

SHAPE_KERNEL void SHAPE_V(split_thirds)(SHAPE_VECTOR *v, int item) {
  int rounds = __builtin_ctz(32U / (unsigned)item);
  SHAPE_UNROLL
  for (int round = 0; round < rounds; round++) SHAPE_V(zip_round)(v, 6, item, false);
}

SHAPE_KERNEL void SHAPE_V(interleave_thirds)(SHAPE_VECTOR *v, int item) {
  int rounds = __builtin_ctz(32U / (unsigned)item);
  SHAPE_UNROLL
  for (int round = 0; round < rounds; round++) SHAPE_V(unzip_round)(v, 6, item);
}
#else
#define SHAPE_THIRDS_DEPTH 1

SHAPE_DEFINE_SHUFFLE(blend_1, SHAPE_BLEND_THIRD, 1)
SHAPE_DEFINE_SHUFFLE(blend_2, SHAPE_BLEND_THIRD, 2)
SHAPE_DEFINE_SHUFFLE(gather_0, SHAPE_GATHER_THIRD, 0)
SHAPE_DEFINE_SHUFFLE(gather_1, SHAPE_GATHER_THIRD, 1)
SHAPE_DEFINE_SHUFFLE(gather_2, SHAPE_GATHER_THIRD, 2)
SHAPE_DEFINE_SHUFFLE(scatter_0, SHAPE_SCATTER_THIRD, 0)
SHAPE_DEFINE_SHUFFLE(scatter_1, SHAPE_SCATTER_THIRD, 1)
SHAPE_DEFINE_SHUFFLE(scatter_2, SHAPE_SCATTER_THIRD, 2)

// Lane i comes from a, b or c as i modulo 3 is 0, 1 or 2.
SHAPE_KERNEL SHAPE_VECTOR SHAPE_V(blend)(SHAPE_VECTOR a, SHAPE_VECTOR b, SHAPE_VECTOR c, int item) {
  return SHAPE_V(blend_2)(SHAPE_V(blend_1)(a, b, item), c, item);
}

// Lane i of vector k holds channel (k × lanes + i) modulo 3, and lanes × lanes is 1 modulo 3.
SHAPE_KERNEL void SHAPE_V(split_thirds)(SHAPE_VECTOR *v, int item) {
  int lanes = SHAPE_WIDTH / item;
  SHAPE_VECTOR mixed[3];
  SHAPE_UNROLL
  for (int c = 0; c < 3; c++)
    mixed[c] =
        SHAPE_V(blend)(v[c * lanes % 3], v[(c + 2) * lanes % 3], v[(c + 1) * lanes % 3], item);
  v[0] = SHAPE_V(gather_0)(mixed[0], mixed[0], item);
  v[1] = SHAPE_V(gather_1)(mixed[1], mixed[1], item);
  v[2] = SHAPE_V(gather_2)(mixed[2], mixed[2], item);
}

SHAPE_KERNEL void SHAPE_V(interleave_thirds)(SHAPE_VECTOR *v, int item) {
  int lanes = SHAPE_WIDTH / item;
  SHAPE_VECTOR mixed[3] = {SHAPE_V(scatter_0)(v[0], v[0], item),
                           SHAPE_V(scatter_1)(v[1], v[1], item),
                           SHAPE_V(scatter_2)(v[2], v[2], item)};
  SHAPE_UNROLL
  for (int k = 0; k < 3; k++)
    v[k] = SHAPE_V(blend)(mixed[k * lanes % 3], mixed[(k * lanes + 1) % 3],
                          mixed[(k * lanes + 2) % 3], item);
}
#endif

// Rearranges `depth` vectors of each channel into `tile`. A step is the items from one pixel to
// the next, and 1 means planes, which in the source lie `plane` bytes apart. Channels from
// `channels` on become zero.
SHAPE_KERNEL void SHAPE_V(regroup)(char *tile, int dst_step, const char *src, int src_step,
                                   ptrdiff_t plane, int channels, int item, int depth) {
  const SHAPE_VECTOR zero = {0};
  int count = (dst_step > src_step ? dst_step : src_step) * depth;
  int unzips = __builtin_ctz((unsigned)src_step), zips = __builtin_ctz((unsigned)dst_step);
  SHAPE_VECTOR v[8];
  SHAPE_UNROLL
  for (int i = 0; i < count; i++)
    if (src_step > 1)
      v[i] = i < src_step * depth ? SHAPE_V(load)(src + (ptrdiff_t)i * SHAPE_WIDTH) : zero;
    else if (i < channels * depth)
      v[i] = SHAPE_V(load)(src + i / depth * plane + (ptrdiff_t)(i % depth) * SHAPE_WIDTH);
    else
      v[i] = zero;

  if (src_step == 3) SHAPE_V(split_thirds)(v, item);
  SHAPE_UNROLL
  for (int round = 0; round < unzips; round++) SHAPE_V(unzip_round)(v, src_step * depth, item);
  if (dst_step == 3) SHAPE_V(interleave_thirds)(v, item);
  SHAPE_UNROLL
  for (int round = 0; round < zips; round++) SHAPE_V(zip_round)(v, dst_step * depth, item, false);

  SHAPE_UNROLL
  for (ptrdiff_t i = 0; i < count; i++) SHAPE_V(store)(tile + i * SHAPE_WIDTH, v[i]);
}

#endif
