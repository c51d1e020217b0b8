// libyuv, which works on images of bytes. Its ARGB is any four bytes, and its RGB24 any three.
#include "peers.h"

#include <libyuv.h>

namespace {

const char *const name = "libyuv";

// Transposes one matrix of bytes, by whichever function suits its shape.
void transpose_bytes(uint8_t *to, const uint8_t *from, int rows, int columns) {
  auto out = [=](ptrdiff_t plane) { return to + plane * rows; };
  auto in = [=](ptrdiff_t plane) { return from + plane * columns; };
  if (columns == 2)
    libyuv::SplitUVPlane(from, 0, out(0), 0, out(1), 0, rows, 1);
  else if (columns == 3)
    libyuv::SplitRGBPlane(from, 0, out(0), 0, out(1), 0, out(2), 0, rows, 1);
  else if (columns == 4)
    libyuv::SplitARGBPlane(from, 0, out(2), 0, out(1), 0, out(0), 0, out(3), 0, rows, 1);
  else if (rows == 2)
    libyuv::MergeUVPlane(in(0), 0, in(1), 0, to, 0, columns, 1);
  else if (rows == 3)
    libyuv::MergeRGBPlane(in(0), 0, in(1), 0, in(2), 0, to, 0, columns, 1);
  else if (rows == 4)
    libyuv::MergeARGBPlane(in(2), 0, in(1), 0, in(0), 0, in(3), 0, to, 0, columns, 1);
  else
    libyuv::TransposePlane(from, columns, to, rows, columns, rows);
}

} // namespace

void yuv_casts(contest &c, int count) {
  if (c.casts(SHAPE_U8, SHAPE_F32))
    c.enter(name, [=, &c] { libyuv::ByteToFloat(c.from, (float *)c.dst.data, 1, count); });
}

void yuv_transposes(contest &c, matrices m) {
  int item = m.item * shape_dtype_bytes(c.src.dtype);
  ptrdiff_t bytes = (ptrdiff_t)m.rows * m.columns * item;
  if (c.keeps_type() && item == 1)
    c.enter(name, [=, &c] {
      for (int n = 0; n < m.batch; n++)
        transpose_bytes(c.to + n * bytes, c.from + n * bytes, m.rows, m.columns);
    });
  // A rotation of the image upside down, which a negative height asks for, is a transposition.
  if (c.keeps_type() && item == 4)
    c.enter(name, [=, &c] {
      for (int n = 0; n < m.batch; n++)
        libyuv::ARGBRotate(c.from + n * bytes, 4 * m.columns, c.to + n * bytes, 4 * m.rows,
                           m.columns, -m.rows, libyuv::kRotate90);
    });
  if (c.casts(SHAPE_U8, SHAPE_F32) && item == 1)
    c.enter(name, [=, &c, between = std::vector<uint8_t>((size_t)bytes)]() mutable {
      for (int n = 0; n < m.batch; n++) {
        transpose_bytes(between.data(), c.from + n * bytes, m.rows, m.columns);
        libyuv::ByteToFloat(between.data(), (float *)c.dst.data + n * bytes, 1, (int)bytes);
      }
    });
}

void yuv_turns(contest &c, int height, int width, int channels, int degrees) {
  int src_row = width * channels;
  int dst_row = degrees % 180 ? height * channels : src_row;
  auto mode = (libyuv::RotationMode)degrees;
  if (degrees % 180 == 0) {
    int rows = degrees == 180 ? -height : height;
    c.enter(name, [=, &c] {
      if (channels == 1) libyuv::MirrorPlane(c.from, src_row, c.to, dst_row, width, rows);
      if (channels == 3) libyuv::RGB24Mirror(c.from, src_row, c.to, dst_row, width, rows);
      if (channels == 4) libyuv::ARGBMirror(c.from, src_row, c.to, dst_row, width, rows);
    });
  }
  if (degrees == 0 || channels == 3) return;
  auto rotate = channels == 1 ? libyuv::RotatePlane : libyuv::ARGBRotate;
  c.enter(name, [=, &c] { rotate(c.from, src_row, c.to, dst_row, width, height, mode); });
}

void yuv_repacks(contest &c, int height, int width, repacking r) {
  auto repack = libyuv::RAWToRGB24;
  if (r.dst_channels == 4) repack = r.swaps ? libyuv::RAWToARGB : libyuv::RGB24ToARGB;
  if (r.src_channels == 4) repack = r.swaps ? libyuv::ARGBToRAW : libyuv::ARGBToRGB24;
  c.enter(name, [=, &c] {
    repack(c.from, width * r.src_channels, c.to, width * r.dst_channels, width, height);
  });
}
