// C source that defines a model's `_packed`. It is written in pieces, since it can be large: the
// opening, the model's bytes in rows, and the closing.
#ifndef SHAPEC_HEADER_PACKED_H
#define SHAPEC_HEADER_PACKED_H

#include "emit/emitter.h"

// Well below the 4,095 bytes that every C compiler must take in a string.
enum { PACKED_ROW_BYTES = 2048 };

// The same elements in either byte order.
typedef struct packed_row {
  unsigned char little[PACKED_ROW_BYTES], big[PACKED_ROW_BYTES];
  size_t bytes;
} packed_row;

// What `_packed` is called for the linker: a name that only this layout has.
const char *emit_packed_symbol(emitter *e, const type *model);

// `section` may be NULL, and needs no escapes in a C string.
void emit_packed_opening(emitter *e, const type *model, const char *section);
void emit_packed_row(emitter *e, const packed_row *whole);
// `rest` has what is left after the whole rows, which may be nothing.
void emit_packed_closing(emitter *e, const type *model, const packed_row *rest);

#endif
