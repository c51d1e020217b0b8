// Drawing for `describe --svg`. Lengths are whole pixels, so a picture is the same on every
// machine.
#ifndef SHAPEC_DESCRIBE_SVG_CANVAS_H
#define SHAPEC_DESCRIBE_SVG_CANVAS_H

#include "describe/describe.h"

enum {
  SVG_WIDTH = 1000,
  SVG_MARGIN = 24,
  SVG_RIGHT = SVG_WIDTH - SVG_MARGIN,
  SVG_LETTER_WIDTH = 7, // of the fixed-width font, rounded up
  SVG_LINE_HEIGHT = 12, // the least that a label needs
  SVG_ROW_HEIGHT = 18,
};

typedef struct canvas {
  emitter e;
  int y; // the next thing is drawn below this
} canvas;

typedef struct box {
  int x, y, width, height;
} box;

// Strings hold only names, numbers and punctuation that XML leaves alone. `style` is a list of
// classes from the style sheet in svg.c. A box's `tooltip` may be NULL.
void svg_box(canvas *page, box place, const char *style, const char *tooltip);
void svg_line(canvas *page, int x, int y, int width, int height, const char *style);
// `y` is the middle of the line.
void svg_text(canvas *page, int x, int y, const char *style, const char *words);
// Reads upwards.
void svg_upright_text(canvas *page, int x, int y, const char *style, const char *words);
// Writes a name across or up a box. Returns false if it had to be shortened or left out.
bool svg_label(canvas *page, box place, const char *name);
// Draws a title with a line beneath it, and moves down.
void svg_heading(canvas *page, const type *t, const char *summary);

// The style of the member with this index.
const char *svg_colour(size_t index);
// Cut in the middle, if it must be, to fit the width.
const char *svg_shorten(canvas *page, const char *words, int width);
// With its count if it is an array: layers[4]
const char *svg_member_name(canvas *page, const member *m);
// `part` of `whole`, as a share of `pixels`.
int svg_scale(int64_t part, int64_t whole, int pixels);

void svg_draw_arena(canvas *page, const type *t);
void svg_draw_model(canvas *page, const type *t);

#endif
