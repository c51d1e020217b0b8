// Arithmetic over all the elements of a blob. Sums are kept in doubles: a float stops counting
// ones at 2^24.
#include "part.h"

void shape_blob_update(const shape_blob *blob, float rate) {
  float *data = blob->data;
  const float *diff = blob->diff;
  for (size_t i = 0, count = (size_t)blob->count; i < count; i++) data[i] -= rate * diff[i];
}

void shape_blob_fill(const shape_blob *blob, shape_blob_part part, float value) {
  float *values = shape_blob_floats(blob, part);
  for (size_t i = 0, count = (size_t)blob->count; i < count; i++) values[i] = value;
}

void shape_blob_scale(const shape_blob *blob, shape_blob_part part, float factor) {
  float *values = shape_blob_floats(blob, part);
  for (size_t i = 0, count = (size_t)blob->count; i < count; i++) values[i] *= factor;
}

double shape_blob_sum_abs(const shape_blob *blob, shape_blob_part part) {
  const float *values = shape_blob_floats(blob, part);
  double sum = 0;
  for (size_t i = 0, count = (size_t)blob->count; i < count; i++)
    sum += (double)(values[i] > -values[i] ? values[i] : -values[i]);
  return sum;
}

double shape_blob_sum_squares(const shape_blob *blob, shape_blob_part part) {
  const float *values = shape_blob_floats(blob, part);
  double sum = 0;
  for (size_t i = 0, count = (size_t)blob->count; i < count; i++)
    sum += (double)values[i] * (double)values[i];
  return sum;
}
