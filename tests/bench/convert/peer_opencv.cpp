// OpenCV, on one thread. Its matrices are made over the contest's buffers, so that it writes in
// place, and those that it needs between two calls are kept from one run to the next.
#include "bench.h"
#include "peers.h"

#include <opencv2/core.hpp>
#include <opencv2/dnn.hpp>
#include <opencv2/imgproc.hpp>

namespace {

const char *const name = "opencv";

// Its name for an element type. It has no bf16, but can move one as a u16.
int depth_of(shape_dtype dtype) {
  switch (dtype) {
  case SHAPE_U8: return CV_8U;
  case SHAPE_I8: return CV_8S;
  case SHAPE_I16: return CV_16S;
  case SHAPE_F16: return CV_16F;
  case SHAPE_F32: return CV_32F;
  default: return CV_16U;
  }
}

bool can_cast(const contest &c) {
  return c.keeps_type() || (c.dst.dtype != SHAPE_BF16 && c.src.dtype != SHAPE_BF16);
}

// The matrix numbered `index` of those that lie one after another at `data`.
cv::Mat matrix(uint8_t *data, shape_dtype dtype, int rows, int columns, int channels = 1,
               int index = 0) {
  size_t bytes = (size_t)rows * (size_t)(columns * channels * shape_dtype_bytes(dtype));
  return {rows, columns, CV_MAKETYPE(depth_of(dtype), channels), data + (size_t)index * bytes};
}

std::vector<cv::Mat> planes_at(uint8_t *data, shape_dtype dtype, int rows, int columns, int count,
                               int first = 0) {
  std::vector<cv::Mat> planes((size_t)count);
  for (int i = 0; i < count; i++)
    planes[(size_t)i] = matrix(data, dtype, rows, columns, 1, first + i);
  return planes;
}

// Enters `move(target, source)`, which keeps the element type, with a cast on the wider side.
template <typename Move> void enter_with_cast(contest &c, int count, Move move) {
  if (c.keeps_type()) {
    c.enter(name, [=, &c] { move(c.to, c.from, c.src.dtype); });
    return;
  }
  bool narrows = shape_dtype_bytes(c.dst.dtype) < shape_dtype_bytes(c.src.dtype);
  shape_dtype narrow = narrows ? c.dst.dtype : c.src.dtype;
  cv::Mat between(1, count, depth_of(narrow));
  cv::Mat src = matrix(c.from, c.src.dtype, 1, count);
  cv::Mat dst = matrix(c.to, c.dst.dtype, 1, count);
  c.enter(name, [=]() mutable {
    if (narrows) src.convertTo(between, between.type());
    move(narrows ? dst.data : between.data, narrows ? between.data : src.data, narrow);
    if (!narrows) between.convertTo(dst, dst.type());
  });
}

} // namespace

std::string opencv_start() {
  cv::setNumThreads(0);
  return "OpenCV " + cv::getVersionString();
}

void opencv_casts(contest &c, int count) {
  if (!can_cast(c)) return;
  cv::Mat src = matrix(c.from, c.src.dtype, 1, count);
  cv::Mat dst = matrix(c.to, c.dst.dtype, 1, count);
  c.enter(name, [=]() mutable { src.convertTo(dst, dst.type()); });
}

void opencv_scales(contest &c, int count) {
  cv::Mat src = matrix(c.from, c.src.dtype, 1, count);
  cv::Mat dst = matrix(c.to, c.dst.dtype, 1, count);
  c.enter(name, [=]() mutable { src.convertTo(dst, dst.type(), bench_scale[0], bench_bias[0]); });
}

void opencv_transposes(contest &c, matrices m) {
  const int most_channels = 16; // beyond these, split and merge are never the quickest
  int count = m.batch * m.rows * m.columns * m.item;
  if (!can_cast(c) || m.item > 4) return;
  enter_with_cast(c, count, [m](uint8_t *to, uint8_t *from, shape_dtype dtype) {
    for (int n = 0; n < m.batch; n++)
      cv::transpose(matrix(from, dtype, m.rows, m.columns, m.item, n),
                    matrix(to, dtype, m.columns, m.rows, m.item, n));
  });
  if (m.item == 1 && m.columns <= most_channels)
    enter_with_cast(c, count, [m](uint8_t *to, uint8_t *from, shape_dtype dtype) {
      for (int n = 0; n < m.batch; n++)
        cv::split(matrix(from, dtype, 1, m.rows, m.columns, n),
                  planes_at(to, dtype, 1, m.rows, m.columns, n * m.columns).data());
    });
  if (m.item == 1 && m.rows <= most_channels)
    enter_with_cast(c, count, [m](uint8_t *to, uint8_t *from, shape_dtype dtype) {
      for (int n = 0; n < m.batch; n++)
        cv::merge(planes_at(from, dtype, 1, m.columns, m.rows, n * m.rows),
                  matrix(to, dtype, 1, m.columns, m.rows, n));
    });
}

void opencv_normalises(contest &c, frame f) {
  cv::Mat src = matrix(c.from, SHAPE_U8, f.height, f.width, 3);
  std::vector<cv::Mat> planes = planes_at(c.to, c.dst.dtype, f.rows, f.columns, 3);
  const cv::Rect inside((f.columns - f.width) / 2, (f.rows - f.height) / 2, f.width, f.height);
  const cv::Point end = inside.br();
  const std::vector<cv::Rect> borders = {{0, 0, f.columns, inside.y},
                                         {0, end.y, f.columns, f.rows - end.y},
                                         {0, inside.y, inside.x, f.height},
                                         {end.x, inside.y, f.columns - end.x, f.height}};
  c.enter(name, [=, bytes = std::vector<cv::Mat>()]() mutable {
    cv::split(src, bytes);
    for (size_t i = 0; i < 3; i++) {
      bytes[f.is_bgr ? 2 - i : i].convertTo(planes[i](inside), planes[i].type(), bench_scale[i],
                                            bench_bias[i]);
      for (const cv::Rect &border : borders)
        if (!border.empty()) planes[i](border).setTo(BENCH_GREY);
    }
  });

  if (c.dst.dtype != SHAPE_F32 || inside.area() < f.rows * f.columns) return;
  cv::Mat blob({1, 3, f.height, f.width}, CV_32F, c.to);
  cv::Scalar mean =
      cv::Scalar(bench_bias[0], bench_bias[1], bench_bias[2]) / -(double)bench_scale[0];
  c.enter(name,
          [=]() mutable { cv::dnn::blobFromImage(src, blob, bench_scale[0], {}, mean, f.is_bgr); });
}

void opencv_turns(contest &c, int height, int width, int channels, int degrees) {
  bool is_sideways = degrees % 180 != 0;
  cv::Mat src = matrix(c.from, SHAPE_U8, height, width, channels);
  cv::Mat dst = is_sideways ? matrix(c.to, SHAPE_U8, width, height, channels)
                            : matrix(c.to, SHAPE_U8, height, width, channels);
  static_assert(cv::ROTATE_90_CLOCKWISE == 0 && cv::ROTATE_90_COUNTERCLOCKWISE == 2);
  if (degrees == 0)
    c.enter(name, [=] { cv::flip(src, dst, 1); });
  else
    c.enter(name, [=] { cv::rotate(src, dst, degrees / 90 - 1); });
}

void opencv_repacks(contest &c, int height, int width, repacking r) {
  int code = cv::COLOR_BGR2RGB;
  if (r.dst_channels == 4) code = r.swaps ? cv::COLOR_BGR2RGBA : cv::COLOR_RGB2RGBA;
  if (r.src_channels == 4) code = r.swaps ? cv::COLOR_BGRA2RGB : cv::COLOR_RGBA2RGB;
  cv::Mat src = matrix(c.from, SHAPE_U8, height, width, r.src_channels);
  cv::Mat dst = matrix(c.to, SHAPE_U8, height, width, r.dst_channels);
  c.enter(name, [=] { cv::cvtColor(src, dst, code); });
}

void opencv_decodes(contest &c, int samples, int channels) {
  cv::Mat src = matrix(c.from, SHAPE_I16, 1, samples, channels);
  cv::Mat dst = matrix(c.to, SHAPE_F32, channels, samples);
  cv::Mat between(channels, samples, CV_16S);
  std::vector<cv::Mat> planes = planes_at(between.data, SHAPE_I16, 1, samples, channels);
  c.enter(name, [=]() mutable {
    cv::split(src, planes.data());
    between.convertTo(dst, CV_32F, bench_pcm_scale[0]);
  });
}
