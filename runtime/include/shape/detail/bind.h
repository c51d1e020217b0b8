// What a generated `_bind` hands to the weights library: constant tables that describe a model.
//
// The sizes are a struct of int64_t fields, one for each open constant. Tables name a size by its
// place in that struct, counting from 1, so that 0 means none. The functions in the tables are
// called only once every size has been given, fixed or learnt from the files.
#ifndef SHAPE_DETAIL_BIND_H
#define SHAPE_DETAIL_BIND_H

#include <shape/weights.h>

SHAPE_BEGIN_PRIVATE

// An open constant.
typedef struct shape_bind_size {
  const char *name; // of its field
  bool is_fixed;    // by -D
  int64_t value;    // if it is fixed
} shape_bind_size;

typedef struct shape_bind_sizes {
  int count;
  const shape_bind_size *size; // in the order of the struct's fields; NULL if there are none
} shape_bind_sizes;

typedef struct shape_bind_shape {
  int rank;
  int size_of_axis[SHAPE_MAX_RANK]; // the size that an extent is by itself, or 0
  shape_status (*layout)(shape_layout *layout, const void *sizes); // gives extents and strides
} shape_bind_shape;

typedef struct shape_bind_tensor {
  bool takes_any_dtype; // its element type is `?`
  shape_dtype dtype;
  int64_t align; // in bytes; 0 for that of its elements
  shape_bind_shape shape;

  // Sets a member, which is a handle or a pointer, to data that has passed every check.
  shape_status (*point)(void *field, void *data, shape_dtype dtype, const void *sizes);
} shape_bind_tensor;

typedef enum shape_bind_storage {
  SHAPE_BIND_SINGLE,  // the field is one tensor or model
  SHAPE_BIND_ARRAY,   // it is a C array of them
  SHAPE_BIND_POINTER, // it points to an array, which the library allocates
  SHAPE_BIND_BOXED,   // it points to one model, which the library allocates
} shape_bind_storage;

typedef struct shape_bind_member {
  const char *const *keys; // as in key("a", "b"), and then NULL
  size_t offset;           // of the field in its struct
  size_t bytes;            // of one tensor's handle or pointer, or of one model's struct

  // One of these two is NULL.
  const shape_bind_tensor *tensor;
  const struct shape_bind_model *model;

  // An array's count is the size `size_of_count`, unless that is 0. Then it is what `count_of`
  // gives, unless that is NULL. Then it is `count`.
  shape_bind_storage storage;
  int size_of_count;
  shape_status (*count_of)(int64_t *count, const void *sizes);
  int64_t count;

  // These are NULL unless the member has the attribute.
  const char *raw;
  const shape_bind_shape *from; // the strides of its layout are not used
} shape_bind_member;

typedef struct shape_bind_model {
  size_t bytes; // of its struct
  size_t member_count;
  const shape_bind_member *members;
  size_t align;          // of its struct; 0 for that of any C type
  size_t read_only_flag; // the offset of a bool to set, or 0 if there is none
} shape_bind_model;

// Fills in the sizes that are 0, and points `model` at the weights. After a failure both are as
// they were. `sizes` may be NULL if there are none.
shape_status shape_bind(void *model, const shape_bind_model *model_table, void *sizes,
                        const shape_bind_sizes *sizes_table, const shape_weights *files);

SHAPE_END_PRIVATE

#endif
