// One interface to the files that hold weights. safetensors and GGUF are read by the library in
// runtime/weights, and npy, ONNX and TFLite here, with that library's types, checks and limits.
//
// Opening a file maps it and reads what it says about its tensors, checking every length and offset
// against the file; it touches no weights. weight_data_open then gives one weight's elements as a
// shape_tensor, whatever the format did to them. Nothing here prints: a function that fails leaves
// the reason in the file's `error`. set.h opens files by their paths.
#ifndef SHAPEC_WEIGHTS_READER_H
#define SHAPEC_WEIGHTS_READER_H

#include "runtime/weights/stored.h"
#include "support/map.h"

#include <shape/image.h>

// An element type and a shape, as the language can state them. Data of a type that the language
// lacks is u8: an element of several bytes adds an innermost axis, blocks and packed elements turn
// the innermost axis into a row's bytes, and data that has no whole rows is one axis of bytes.
typedef struct tensor_form {
  shape_dtype dtype;
  const char *raw; // for such data, what it was, as in "Q4_0[172, 64]"; otherwise NULL
  int rank;
  int64_t extent[SHAPE_MAX_RANK];   // outermost first; EXTENT_UNKNOWN only in a graph's values
  const char *axis[SHAPE_MAX_RANK]; // what the file calls an axis, in any spelling; or NULL

  const char *raw_format;          // `raw` without its shape, as in "Q4_0"; NULL if there is none
  const struct tensor_form *typed; // the same bytes as a packed shape_dtype, if one has that format
} tensor_form;

typedef struct weight {
  const char *key; // UTF-8, and unique in its file
  tensor_form form;
  int64_t bytes;                // of all elements, with no padding
  struct weight_source *source; // private to the readers
} weight;

typedef struct weight_file {
  const char *path;
  const char *format;           // "safetensors", "npy", "ONNX", "GGUF" or "TFLite"
  LIST(weight *) weights;       // in the order the file declares them
  LIST(const char *) omissions; // tensors that the file declares and this lacks, a phrase each
  LIST(const char *) extras;    // what else the file holds, such as metadata
  struct model_graph *graph;    // NULL for a format that holds only weights: see graph/graph.h
  LIST(const char *) aliases;   // of an npy file: the other keys that its weight answers to
  bool is_ggml;                 // its shapes may have lost leading extents of 1
  int missing_part;             // of a split model that this begins, from 1; 0 if there is none
  const char *error;            // the first reason for a failure; NULL if there was none
  pool memory;                  // owns everything above

  // Private to the readers.
  map by_key;
  const unsigned char *bytes;
  size_t size;
  shape_file mapping;            // of `bytes`, unless they are another's
  struct shape_weights *catalog; // that the weights point into, unless it is another's
  size_t name_bytes, tensor_count, operand_count;
} weight_file;

// Reads bytes that outlive the file. The format is found from them and from the path's extension.
// Close the file even after a failure.
bool weight_file_parse(weight_file *file, const char *path, span bytes);
void weight_file_close(weight_file *file);

// NULL if absent.
const weight *weight_file_find(const weight_file *file, const char *key);

// The weight as a member of that element type takes it. Raw data fills u8 as it is, and other types
// only if it is known what its values are. Otherwise this is NULL.
const weight *weight_for_dtype(weight_file *file, const weight *item, shape_dtype dtype);

// `name` in double quotes with JSON's escapes: safe in a message, a comment or a .shape file.
const char *weight_quote(pool *memory, const char *name);

// The path of the file that has the weight's data, if that is another file; otherwise NULL.
const char *weight_external_path(weight_file *file, const weight *item);

typedef struct weight_data {
  // Read-only, with the weight's dtype and extents, in this machine's byte order. Its elements fill
  // the weight's `bytes` exactly. It is row-major unless `is_row_major` is false (Fortran order).
  shape_tensor tensor;
  bool is_row_major;

  // Private.
  void *heap;
  shape_file mapping;
} weight_data;

// Gives the bytes in place where it can. Those that must be swapped or decoded go to the heap up to
// 8 MiB, and past that to a mapped temporary file. With `aligned`, so do elements that lie off
// their alignment, as shape_copy needs; without it `tensor.data` is fit only for copying bytes.
// External data is found and checked here. After a failure there is nothing to close.
bool weight_data_open(weight_data *data, weight_file *file, const weight *item, bool aligned);
void weight_data_close(weight_data *data);

#endif
