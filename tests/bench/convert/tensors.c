// The cases as generic tensors, for shape_copy and oneDNN, and the values that scale them.
#include "bench.h"
#include "cases.shape.h"

// OpenCV's blobFromImage takes a mean for each channel, but only one scale.
float bench_scale[3] = {0.75F, 0.75F, 0.75F};
float bench_bias[3] = {-92.756F, -87.21F, -77.648F};
float bench_pcm_scale[1] = {1.0F / 32768};
float bench_zero[1];
float bench_window[BENCH_LONGEST_WINDOW];

#include "cases_tensors.inc"
