// FFmpeg's swresample, which splits and interleaves channels of audio and converts their samples.
#include "peers.h"

extern "C" {
#include <libswresample/swresample.h>
}

#include <memory>

namespace {

AVSampleFormat format_of(shape_dtype dtype, bool is_planar) {
  AVSampleFormat format = AV_SAMPLE_FMT_U8;
  if (shape_dtype_bytes(dtype) == 2) format = AV_SAMPLE_FMT_S16;
  if (dtype == SHAPE_F32) format = AV_SAMPLE_FMT_FLT;
  return is_planar ? av_get_planar_sample_fmt(format) : format;
}

void enter(contest &c, int samples, int channels, bool splits) {
  const int rate = 48000;
  AVChannelLayout layout;
  av_channel_layout_default(&layout, channels);
  SwrContext *made = nullptr;
  if (swr_alloc_set_opts2(&made, &layout, format_of(c.dst.dtype, splits), rate, &layout,
                          format_of(c.src.dtype, !splits), rate, 0, nullptr) ||
      swr_init(made))
    abort();
  std::shared_ptr<SwrContext> context(made, [](SwrContext *old) { swr_free(&old); });
  std::vector<uint8_t *> to;
  std::vector<const uint8_t *> from;
  for (ptrdiff_t i = 0; i < channels; i++) {
    to.push_back(c.to + i * samples * shape_dtype_bytes(c.dst.dtype));
    from.push_back(c.from + i * samples * shape_dtype_bytes(c.src.dtype));
  }
  c.enter("swresample",
          [=]() mutable { swr_convert(context.get(), to.data(), samples, from.data(), samples); });
}

} // namespace

void swresample_transposes(contest &c, matrices m) {
  const int most_channels = 8;
  if (!c.keeps_type() || m.batch > 1 || m.item > 1) return;
  if (m.columns <= most_channels) enter(c, m.rows, m.columns, true);
  if (m.rows <= most_channels) enter(c, m.columns, m.rows, false);
}

void swresample_decodes(contest &c, int samples, int channels) {
  enter(c, samples, channels, true);
}
