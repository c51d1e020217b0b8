// Reads FlatBuffers tables in the mapped file, checking every offset. What is absent, and whatever
// follows a failure, reads as an empty table, an empty vector or 0.
#ifndef SHAPEC_WEIGHTS_TFLITE_FLATBUFFER_H
#define SHAPEC_WEIGHTS_TFLITE_FLATBUFFER_H

#include "weights/format.h"

typedef struct flat_table {
  weight_file *file;
  size_t position; // 0 if absent
  span slots;      // two bytes a field: its offset in the table
} flat_table;

typedef struct flat_vector {
  weight_file *file;
  size_t count;
  span bytes;
} flat_vector;

flat_table flat_root(weight_file *file);

// `field` is a field's place in its table's declaration, from 0. Sizes are in bytes.
bool flat_has(flat_table table, size_t field);
int32_t flat_int32(flat_table table, size_t field);
uint64_t flat_integer(flat_table table, size_t field, size_t size);
flat_table flat_child(flat_table table, size_t field);
flat_vector flat_list(flat_table table, size_t field, size_t element_size);

// `index` is known to be in range, in a vector whose elements have 4 bytes.
flat_table flat_table_at(flat_vector vector, size_t index);
int32_t flat_int32_at(flat_vector vector, size_t index);

#endif
