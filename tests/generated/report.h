// How the programs of test_random.py print where elements lie.
#ifndef SHAPEC_TESTS_GENERATED_REPORT_H
#define SHAPEC_TESTS_GENERATED_REPORT_H

#include <shape/shape.h>
#include <stdio.h>
#include <stdlib.h>

// Visits every index of a layout, the last axis fastest. Starts as {0}.
typedef struct cursor {
  ptrdiff_t at[SHAPE_MAX_RANK];
  bool started;
} cursor;
bool cursor_next(cursor *index, const shape_layout *layout);

// Exactly `bytes`, so that AddressSanitizer sees one more. Offsets are counted from here.
void *report_start(int number, size_t bytes, size_t align);
void report_element(const void *element, size_t size);
// Ends the line, then prints the extents and offsets of `tensor` on two more.
void report_tensor(shape_tensor tensor);
void report_finish(void);

#define REPORT_THAT(condition) ((condition) ? (void)0 : (fputs(#condition "\n", stderr), exit(1)))

#endif
