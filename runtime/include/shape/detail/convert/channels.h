// The kernel for pixels of 2, 3 or 4 channels: `outer` walks the pixels and `inner` the channels.
// Each side holds either planes or whole pixels. A source pixel may have channels that are read
// and dropped, so the planner leaves the last such pixel, which may end early, to another kernel.
#ifndef SHAPE_DETAIL_CONVERT_CHANNELS_H
#define SHAPE_DETAIL_CONVERT_CHANNELS_H

#include <shape/detail/convert/runs.h>

#if SHAPE_VECTOR_BYTES

// The widest vector in which one instruction permutes items of this size.
SHAPE_KERNEL int shape_permute_bytes(int item) {
#if SHAPE_VECTOR_BYTES == 64 && defined(SHAPE_X86_VBMI)
  const int smallest = 1;
#else
  const int smallest = SHAPE_VECTOR_BYTES == 64 ? 2 : 4;
#endif
  if (item < smallest) return 16;
  return SHAPE_VECTOR_BYTES;
}

// `lanes` pixels take 32 or 64 bytes in each channel of the source.
SHAPE_KERNEL void shape_regroup_row(char *dst, shape_dtype to, const char *src, shape_dtype from,
                                    const shape_patch *patch) {
  const shape_loop channel = patch->inner, pixel = patch->outer;
  ptrdiff_t to_bytes = shape_bytes_of(to), from_bytes = shape_bytes_of(from);
  int dst_step = (int)(pixel.dst / patch->run), src_step = (int)(pixel.src / patch->run);
  int item = (int)(patch->run * from_bytes);
  bool thirds = dst_step == 3 || src_step == 3;
  int width = (int)shape_least((ptrdiff_t)patch->lanes * item, SHAPE_VECTOR_BYTES);
  if (thirds) width = (int)shape_least(width, shape_permute_bytes(item));
  int depth = 1 + thirds * (SHAPE_THIRDS_DEPTH - 1), pixels = width * depth / item;
  int stores = dst_step > 1 ? dst_step : src_step;
  ptrdiff_t dst_item = patch->run * to_bytes, bytes = (ptrdiff_t)width * depth;
  // 3 × 43 is 1 modulo 64, so this many pixels of three items also make up the skew.
  ptrdiff_t skew = shape_skew(dst, dst_item, pixels, pixel.extent);
  skew = dst_step == 3 ? skew * 43 % pixels : skew / dst_step;

  shape_sweep sweep = shape_sweep_of(skew, pixels, pixel.extent);
  do {
    SHAPE_ALIGNAS(SHAPE_VECTOR_BYTES) char tile[8 * SHAPE_VECTOR_BYTES];
    ptrdiff_t i = sweep.start;
    SHAPE_AT_WIDTH(width, regroup,
                   (tile, dst_step, src + i * pixel.src * from_bytes, src_step,
                    channel.src * from_bytes, (int)channel.extent, item, depth));
    SHAPE_UNROLL
    for (ptrdiff_t c = 0; c < stores; c++) {
      ptrdiff_t target = i * pixel.dst + c * (dst_step > 1 ? pixels * patch->run : channel.dst);
      if (dst_step > 1 || c < channel.extent)
        shape_cast_lanes(dst + target * to_bytes, to, tile + c * bytes, from,
                         pixels * (int)patch->run);
    }
  } while (shape_sweep_next(&sweep));
}

SHAPE_KERNEL void shape_regroup(void *dst, shape_dtype to, const void *src, shape_dtype from,
                                const shape_patch *patch) {
  for (ptrdiff_t n = 0; n < patch->batch.extent; n++)
    shape_regroup_row((char *)dst + n * patch->batch.dst * shape_bytes_of(to), to,
                      (const char *)src + n * patch->batch.src * shape_bytes_of(from), from, patch);
}

#else
#define shape_regroup shape_copy_plainly
#endif

#endif
