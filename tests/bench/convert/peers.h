// The other libraries in the benchmark. Each function enters its library in the contest, in every
// ordinary form that does the case, or not at all. Whatever can be prepared beforehand is.
#ifndef SHAPEC_BENCH_CONVERT_PEERS_H
#define SHAPEC_BENCH_CONVERT_PEERS_H

#include <shape/shape.h>

#include <functional>
#include <string>
#include <vector>

struct contender {
  std::string name;
  std::function<void()> run;
  int path = 0; // the bytes of vectors to which shapec is limited, or 0
  double seconds = 0;
};

struct contest {
  shape_tensor dst, src;
  uint8_t *to, *from; // the lowest byte of each
  std::vector<contender> contenders;

  void enter(const char *name, std::function<void()> run) {
    contenders.push_back({name, std::move(run)});
  }
  bool keeps_type() const { return dst.dtype == src.dtype; }
  bool casts(shape_dtype source, shape_dtype target) const {
    return src.dtype == source && dst.dtype == target;
  }
};

// The source is [batch][rows][columns][item], and the destination has rows and columns swapped.
struct matrices {
  int batch, rows, columns, item;
};

// Pixels that go to the middle of three planes of `rows` by `columns`.
struct frame {
  int height, width, rows, columns;
  bool is_bgr;
};

struct repacking {
  int src_channels, dst_channels;
  bool swaps; // red and blue
};

std::string opencv_start(); // each of these gives the library's name and version
std::string xsmm_start();
std::string onednn_start();

void onednn_reorders(contest &c);

void opencv_casts(contest &c, int count);
void xnnpack_casts(contest &c, int count);
void xsmm_casts(contest &c, int count);
void yuv_casts(contest &c, int count);

void opencv_transposes(contest &c, matrices m);
void swresample_transposes(contest &c, matrices m);
void xsmm_transposes(contest &c, matrices m);
void yuv_transposes(contest &c, matrices m);

void opencv_normalises(contest &c, frame f);
void opencv_scales(contest &c, int count);

// Clockwise, or a mirror for 0 degrees.
void opencv_turns(contest &c, int height, int width, int channels, int degrees);
void yuv_turns(contest &c, int height, int width, int channels, int degrees);

void opencv_repacks(contest &c, int height, int width, repacking r);
void yuv_repacks(contest &c, int height, int width, repacking r);

// From interleaved i16 to planes of floats between -1 and 1.
void opencv_decodes(contest &c, int samples, int channels);
void swresample_decodes(contest &c, int samples, int channels);

#endif
