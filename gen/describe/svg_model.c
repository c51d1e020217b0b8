// A model's memory map: a table with a row for each member and each gap, in order of offset, and
// beside each row a bar that shows where in the model it lies.
#include "describe/svg_canvas.h"

enum {
  NAME_WIDTH = 220,
  TYPE_LEFT = SVG_MARGIN + NAME_WIDTH + 8,
  TYPE_WIDTH = 252,
  OFFSET_RIGHT = 620,
  BYTES_RIGHT = 728,
  BAR_LEFT = BYTES_RIGHT + 14,
  BAR_WIDTH = SVG_RIGHT - BAR_LEFT,
  STRIP_HEIGHT = 32,
  MOST_ROWS = 1000,
};

// At least a pixel wide.
static box extent_in(box whole, const type *t, int64_t offset, int64_t bytes) {
  int left = svg_scale(offset, t->bytes, whole.width);
  int right = svg_scale(offset + bytes, t->bytes, whole.width);
  return (box){whole.x + left, whole.y, right > left ? right - left : 1, whole.height};
}

// The whole model in one strip.
static void draw_strip(canvas *page, const type *t) {
  box whole = {SVG_MARGIN, page->y - 6, SVG_RIGHT - SVG_MARGIN, STRIP_HEIGHT};
  svg_box(page, whole, "gap", NULL);
  for (size_t i = 0; i < t->stored.count; i++) {
    const member *m = t->stored.items[i];
    box place = extent_in(whole, t, m->offset, m->bytes);
    svg_box(page, place, svg_colour(i), svg_member_name(page, m));
    svg_label(page, place, svg_member_name(page, m));
  }
  page->y += STRIP_HEIGHT;
}

// Writes the words of a row, moves down, and returns the track for its bar.
static box draw_words(canvas *page, const char *style, const char *name, const char *kind,
                      const char *offset, const char *bytes) {
  int y = page->y + SVG_ROW_HEIGHT / 2;
  svg_text(page, SVG_MARGIN, y, style, svg_shorten(page, name, NAME_WIDTH));
  svg_text(page, TYPE_LEFT, y, "faint", svg_shorten(page, kind, TYPE_WIDTH));
  const char *right_aligned = pool_format(page->e.memory, "%s end", style);
  svg_text(page, OFFSET_RIGHT, y, right_aligned, offset);
  svg_text(page, BYTES_RIGHT, y, right_aligned, bytes);
  page->y += SVG_ROW_HEIGHT;
  svg_line(page, SVG_MARGIN, page->y, SVG_RIGHT - SVG_MARGIN, 0, "grid");
  return (box){BAR_LEFT, y - 6, BAR_WIDTH, 12};
}

static void draw_gap(canvas *page, const type *t, const char *name, int64_t start, int64_t end) {
  if (start == end) return;
  box track = draw_words(page, "faint", name, "", table_number(&page->e, start),
                         table_number(&page->e, end - start));
  svg_box(page, extent_in(track, t, start, end - start), "gap", NULL);
}

static void draw_rows(canvas *page, const type *t) {
  draw_words(page, "faint", "member", "type", "offset", "bytes");
  int64_t end = 0;
  size_t i = 0;
  for (; i < t->stored.count && i < MOST_ROWS; i++) {
    const member *m = t->stored.items[i];
    draw_gap(page, t, "(padding)", end, m->offset);
    box track =
        draw_words(page, "plain", svg_member_name(page, m), emit_signature(&page->e, m->type),
                   table_number(&page->e, m->offset), table_number(&page->e, m->bytes));
    svg_box(page, extent_in(track, t, m->offset, m->bytes), svg_colour(i), NULL);
    end = m->offset + m->bytes;
  }
  const char *rest = i == t->stored.count
                         ? "(padding)"
                         : pool_format(page->e.memory, "(%zu more)", t->stored.count - i);
  draw_gap(page, t, rest, end, t->bytes);
}

void svg_draw_model(canvas *page, const type *t) {
  int64_t padding = t->bytes;
  for (size_t i = 0; i < t->stored.count; i++) padding -= t->stored.items[i]->bytes;
  svg_heading(page, t,
              pool_format(page->e.memory, "aligned to %s; padding between members: %s bytes",
                          table_number(&page->e, t->align), table_number(&page->e, padding)));
  if (t->bytes == 0) return;
  draw_strip(page, t);
  draw_rows(page, t);
}
