// What the writers of open models and blobs share.
#ifndef SHAPEC_HEADER_OPEN_MODEL_H
#define SHAPEC_HEADER_OPEN_MODEL_H

#include "emit/emitter.h"

// How a member of an open model is held.
typedef enum {
  HELD_AS_HANDLE,  // its struct of handles; an array has one for each element
  HELD_BY_POINTER, // a fixed tensor; an array has a pointer for each element
  HELD_AS_WHOLE    // a fixed model or blob; one pointer leads to all the elements
} holding;

holding open_holding(const member *m);

// The type of one element of a member's field: "net_vector", "const net_bias *".
const char *open_element_type(emitter *e, const type *owner, const member *m);

// Lines that a header needs if it declares an open model or blob.
void emit_open_includes(emitter *e, const program *file);

void emit_open_model(emitter *e, const type *t); // or a blob
void emit_open_blob_functions(emitter *e, const type *t);

// The tables that describe the sizes, an open model or a pointer struct to the weights library.
void emit_bind_sizes(emitter *e);
void emit_bind_tables(emitter *e, const type *model);
void emit_bind(emitter *e, const type *model); // its tables too

#endif
