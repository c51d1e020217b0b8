// What the writers of `describe` share.
#ifndef SHAPEC_DESCRIBE_DESCRIBE_H
#define SHAPEC_DESCRIBE_DESCRIBE_H

#include "emit/emitter.h"

enum { TABLE_MOST_COLUMNS = 8 };

// Rows of cells, printed in aligned columns under a heading. Starts as {.align = "lrr"}: a letter
// for each column, left or right.
typedef struct table {
  const char *align;
  LIST(const char *) cells;
} table;

// One string for each column.
void table_add_row(emitter *e, table *rows, const char *const *cells);
#define TABLE_ROW(e, rows, ...) table_add_row(e, rows, (const char *const[]){__VA_ARGS__})
void table_write(emitter *e, const table *rows);
const char *table_number(emitter *e, int64_t number); // 1,234,567

// Each writes a heading line and what is under it.
void describe_convert(emitter *e, const declaration *d);
void describe_kernel(emitter *e, const declaration *d);
void describe_arena(emitter *e, const type *t);

#endif
