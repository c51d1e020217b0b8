// Times every contender on every case, and writes the seconds as tab-separated values.
//
//   bench_convert_program OUT.tsv [PATTERN]     only the cases whose set and label match PATTERN
//
// Contenders take turns on the same buffers, and each keeps its best time. Each one's output is
// first compared with the plain loop's.
#include "bench.h"
#include "peers.h"
#include "support/timing.h"

#include <shape/detail/element.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <random>
#include <regex>

namespace {

struct bench_case {
  const char *set, *group, *label;
  shape_dtype to;
  size_t dst_count;
  shape_dtype from;
  size_t src_count;
  const float *scale, *bias;
  int scale_axis;
  bool is_padded;
  void (*enter_peers)(contest &);
};

const bench_case cases[] = {
#include "cases_list.inc"
};

const int rounds = 7;
const double turn_seconds = 0.002;
const double shortest_timing = 20e-6; // quicker runs are repeated, or the clock would show
const int hopeless = 4;               // times slower than the best peer: it gets no more turns
const size_t page = 4096;

// Memory that starts `offset` bytes into a page.
struct buffer {
  std::vector<uint8_t> memory;
  uint8_t *data;
  buffer(size_t bytes, size_t offset)
      : memory(bytes + 2 * page),
        data(memory.data() + page - (uintptr_t)memory.data() % page + offset) {}
};

// Values that every library casts alike: no NaN and no subnormals.
void fill_source(uint8_t *data, shape_dtype dtype, size_t count) {
  std::minstd_rand random; // NOLINT(cert-msc32-c,cert-msc51-cpp): the same values in every run
  for (size_t i = 0; i < count; i++) {
    int value = (int)(random() % 40000) - 20000;
    switch (dtype) {
    case SHAPE_F32: ((float *)data)[i] = (float)value / 64; break;
    case SHAPE_F16: shape_store_f16((uint16_t *)data + i, (float)value / 64); break;
    case SHAPE_BF16: shape_store_bf16((uint16_t *)data + i, (float)value / 64); break;
    case SHAPE_I16: ((int16_t *)data)[i] = (int16_t)value; break;
    default: data[i] = (uint8_t)value; break;
    }
  }
}

// A peer that scales may fuse or reorder its arithmetic, so its last digit may differ.
bool agrees(const bench_case &given, const uint8_t *got, const uint8_t *expected) {
  if (memcmp(got, expected, given.dst_count * (size_t)shape_dtype_bytes(given.to)) == 0)
    return true;
  if (!given.scale) return false;
  auto value = [&](const uint8_t *data, size_t i) {
    if (given.to == SHAPE_F32) return ((const float *)data)[i];
    if (given.to == SHAPE_F16) return shape_load_f16((const uint16_t *)data + i);
    return (float)(int8_t)data[i];
  };
  float tolerance = given.to == SHAPE_F32 ? 1e-4F : 1;
  for (size_t i = 0; i < given.dst_count; i++)
    if (!(std::fabs(value(got, i) - value(expected, i)) <= tolerance)) return false;
  return true;
}

// Keeps the best of a few runs, of which the first warms the caches.
void take_turn(contender &one) {
  if (one.path) bench_limit_path(one.path);
  int repeats = one.seconds > 0 ? (int)(shortest_timing / one.seconds) + 1 : 1;
  double start = timing_seconds();
  double now = start;
  for (int i = 0; i < 3 || now - start < turn_seconds; i++) {
    double before = now;
    for (int repeat = 0; repeat < repeats; repeat++) one.run();
    now = timing_seconds();
    double seconds = (now - before) / repeats;
    if (one.seconds == 0 || seconds < one.seconds) one.seconds = seconds;
  }
}

void enter_shapec(contest &c, const bench_case &given, size_t number) {
  auto enter = [&](const char *name, bench_function *function, int path) {
    if (function) c.contenders.push_back({name, [&c, function] { function(c.to, c.from); }, path});
  };
  enter("plain", bench_plain[number], 64);
  enter("native", bench_native[number], 0);
  if (bench_limit_path(32)) enter("avx2", bench_plain[number], 32);
  if (bench_limit_path(16)) enter("sse2", bench_plain[number], 16);
#ifdef BENCH_HAS_EARLIER
  enter("earlier_plain", bench_earlier_plain[number], 0);
  enter("earlier_native", bench_earlier_native[number], 0);
#endif
  if (given.is_padded) return;
  c.enter("shape_copy", [&c, &given] {
    if (given.scale)
      shape_copy_scaled(&c.dst, &c.src, given.scale_axis, given.scale, given.bias);
    else
      shape_copy(&c.dst, &c.src);
  });
}

// Gives the contenders, with their times. Those from `first_peer` on are peers.
void time_contenders(std::vector<contender> &all, size_t first_peer) {
  std::vector<contender *> order;
  order.reserve(all.size());
  for (contender &one : all) order.push_back(&one);
  std::minstd_rand random; // NOLINT(cert-msc32-c,cert-msc51-cpp)
  for (int round = 0; round < rounds; round++) {
    // What one leaves in the last cache helps or hinders the next, so the order changes.
    std::shuffle(order.begin(), order.end(), random);
    double best_peer = all[first_peer].seconds;
    for (size_t i = first_peer; i < all.size(); i++)
      best_peer = std::min(best_peer, all[i].seconds);
    for (contender *one : order)
      if (round < 2 || one < &all[first_peer] || one->seconds < hopeless * best_peer)
        take_turn(*one);
  }
}

// Buffers start 16 bytes past a cache line, as malloc's large ones do. They lie half a page apart,
// as loads and stores at the same place in their pages slow some processors, memcpy most of all.
bool measure(FILE *out, const bench_case &given, size_t number) {
  size_t dst_bytes = given.dst_count * (size_t)shape_dtype_bytes(given.to);
  size_t src_bytes = given.src_count * (size_t)shape_dtype_bytes(given.from);
  size_t mean_bytes = (dst_bytes + src_bytes) / 2; // a copy of these moves as much
  buffer src(std::max(src_bytes, mean_bytes), 16);
  buffer dst(std::max(dst_bytes, mean_bytes), page / 2 + 16);
  buffer expected(dst_bytes, 0);
  fill_source(src.data, given.from, given.src_count);
  bench_loops[number](expected.data, src.data);

  contest c = {{}, {}, dst.data, src.data, {}};
  bench_tensors[number](&c.dst, &c.src, c.to, c.from);
  c.enter("memcpy", [&] { memcpy(c.to, c.from, mean_bytes); });
  enter_shapec(c, given, number);
  size_t first_peer = c.contenders.size();
  c.enter("loop", [&] { bench_loops[number](c.to, c.from); });
  given.enter_peers(c);

  bool is_right = true;
  for (contender &one : c.contenders) {
    if (one.name == "memcpy") continue;
    if (one.path) bench_limit_path(one.path);
    memset(c.to, 0xff, dst_bytes);
    one.run();
    if (agrees(given, c.to, expected.data)) continue;
    fprintf(stderr, "%s: %s gives another result\n", given.label, one.name.c_str());
    is_right = false;
  }
  time_contenders(c.contenders, first_peer);
  for (const contender &one : c.contenders)
    fprintf(out, "%zu\t%s\t%s\t%s\t%s\t%.4g\n", number, given.set, given.group, given.label,
            one.name.c_str(), one.seconds);
  return is_right;
}

} // namespace

int main(int argc, char **argv) try {
  FILE *out = argc > 1 ? fopen(argv[1], "w") : nullptr;
  if (!out) {
    fprintf(stderr, "usage: %s OUT.tsv [PATTERN]\n", argv[0]);
    return 2;
  }
  for (int i = 0; i < BENCH_LONGEST_WINDOW; i++)
    bench_window[i] = (1 - std::cos((float)i / 64)) / 65536;
  fprintf(out, "%s, %s, %s\n", opencv_start().c_str(), xsmm_start().c_str(),
          onednn_start().c_str());

  const std::regex pattern(argc > 2 ? argv[2] : "");
  bool is_right = true;
  for (size_t i = 0; i < std::size(cases); i++) {
    std::string title = std::string(cases[i].set) + ": " + cases[i].label;
    if (std::regex_search(title, pattern) && !measure(out, cases[i], i)) is_right = false;
  }
  return fclose(out) || !is_right;
} catch (const std::exception &error) {
  fprintf(stderr, "%s\n", error.what());
  return 1;
}
