// What the reader of one format is written with. A reader fills the weight_file from `file->bytes`.
// Functions here that return false or NULL have recorded why; the first reason recorded stands.
#ifndef SHAPEC_WEIGHTS_FORMAT_H
#define SHAPEC_WEIGHTS_FORMAT_H

#include "weights/reader.h"

#define FORMAT_MAX_OPERANDS 2000000

// Takes the elements of a weight that cannot be used where they lie.
typedef struct weight_writer weight_writer;
void weight_write(weight_writer *out, const void *bytes, size_t size);

// Where a weight's elements are, and what has been done to them.
typedef struct weight_source {
  span stored; // in the file

  // If not NULL, they are instead in this file, relative to the model's folder.
  const char *external;
  int64_t external_offset;

  // If not NULL, `stored` is a code, which this writes out as exactly the weight's bytes, in
  // the byte order that weight_data has.
  bool (*decode)(weight_file *file, const weight *item, weight_writer *out);
  void *context; // for `decode`

  int word_bytes; // the unit that byte order applies to; 1 if there is none
  bool is_big_endian;
  int fortran_rank; // this many leading axes lie in reverse order
} weight_source;

// The byte order of weight_data: this machine's, but little-endian within raw bytes.
bool weight_arrives_big_endian(const weight *item);

// Always false.
bool format_fail(weight_file *file, const char *format, ...) PRINTF_LIKE(2, 3);
// The same, with the message `tensor "key" ...`.
bool format_fail_tensor(weight_file *file, const char *key, const char *format, ...)
    PRINTF_LIKE(3, 4);

// The `size` bytes at `offset`, or a failure that says that the file is cut short within `what`.
bool format_span(weight_file *file, uint64_t offset, uint64_t size, const char *what, span *out);

// A copy that ends in NUL. Refuses what is too long, is not UTF-8, or holds a NUL.
const char *format_name(weight_file *file, span bytes);

// Fills `form`. Negative extents are taken as unknown. Returns NULL, or why there can be no such
// form, as in "has more than 12 axes".
const char *format_form(weight_file *file, tensor_form *form, const element_type *type,
                        const format_shape *shape);

// The bytes of a form that format_form made, or -1 if an extent is unknown.
int64_t form_bytes(const tensor_form *form);

// Makes a weight that the file neither lists nor finds by its key.
weight *format_make_weight(weight_file *file, const char *key, const element_type *type,
                           const format_shape *shape);
// Adds a weight, whose `source` the caller completes. `key` comes from format_name.
weight *format_add_weight(weight_file *file, const char *key, const element_type *type,
                          const format_shape *shape);

// Fails unless `size` is the bytes that the weight's form takes.
bool format_check_size(weight_file *file, const weight *item, uint64_t size);
// The same, and sets the weight's stored bytes.
bool format_store(weight_file *file, weight *item, span stored);
// The same for the bytes at an offset in the file.
bool format_store_at(weight_file *file, weight *item, uint64_t offset, uint64_t size);

// Counts a weight or a graph's value against FORMAT_MAX_TENSORS.
bool format_count_tensor(weight_file *file);

// Counts operators, or their inputs and outputs, against FORMAT_MAX_OPERANDS.
bool format_count_operands(weight_file *file, size_t count);

// Names the axes that still lack a name, if one of `patterns`, such as "n c w|n c h w", has the
// form's rank. `form` and `patterns` may be NULL.
void axes_name(weight_file *file, tensor_form *form, const char *patterns);

// Any of these may be NULL.
typedef struct operand_forms {
  tensor_form *input, *output; // the first of each
  tensor_form *weights[5];     // by their place among the inputs
} operand_forms;

// Names what an operator implies of its operands' axes.
void axes_name_operands(weight_file *file, const char *kind, const operand_forms *forms);

// Adds the omission `the ROLE "name", which PROBLEM`.
void format_omit(weight_file *file, const char *role, const char *name, const char *problem);
// Adds an extra, unless there are none of `what`.
void format_note_extra(weight_file *file, const char *what, size_t count);

// The raw format of NumPy's untyped elements, which is how ml_dtypes saves its types.
#define NPY_VOID "void"

bool npy_read(weight_file *file);
bool onnx_read(weight_file *file);
bool tflite_read(weight_file *file);

// Names an npy file's weight by its path from the byte `start` on, which begins a part of it.
void npy_rename(weight_file *file, size_t start);

// Lists what the library has read from a safetensors or GGUF file, or from an index.
struct shard;
bool checkpoint_read(weight_file *file, const struct shard *part);

#endif
