#include "describe/svg_canvas.h"

#include <string.h>

void svg_box(canvas *page, box place, const char *style, const char *tooltip) {
  text_format(page->e.out, "<rect class=\"%s\" x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\"", style,
              place.x, place.y, place.width, place.height);
  if (tooltip)
    text_format(page->e.out, "><title>%s</title></rect>\n", tooltip);
  else
    text_add(page->e.out, "/>\n");
}

void svg_line(canvas *page, int x, int y, int width, int height, const char *style) {
  text_format(page->e.out, "<path class=\"%s\" d=\"M%d %dl%d %d\"/>\n", style, x, y, width, height);
}

// From the middle of a line of text to its baseline; not every renderer has dominant-baseline.
enum { BASELINE = 4 };

void svg_text(canvas *page, int x, int y, const char *style, const char *words) {
  text_format(page->e.out, "<text class=\"%s\" x=\"%d\" y=\"%d\">%s</text>\n", style, x,
              y + BASELINE, words);
}

void svg_upright_text(canvas *page, int x, int y, const char *style, const char *words) {
  text_format(page->e.out,
              "<text class=\"%s\" transform=\"translate(%d %d) rotate(-90)\">%s</text>\n", style,
              x + BASELINE, y, words);
}

const char *svg_shorten(canvas *page, const char *words, int width) {
  size_t length = strlen(words), room = (size_t)(width / SVG_LETTER_WIDTH);
  if (length <= room) return words;
  size_t head = (room - 1) / 2, tail = room - 1 - head;
  return pool_format(page->e.memory, "%.*s&#8230;%s", (int)head, words, words + length - tail);
}

bool svg_label(canvas *page, box place, const char *name) {
  enum { PADDING = 2, FEWEST_LETTERS = 7 };
  int needed = (int)strlen(name) * SVG_LETTER_WIDTH;
  bool across = place.width - PADDING >= needed ? place.height >= SVG_LINE_HEIGHT
                                                : place.width >= place.height;
  int room = (across ? place.width : place.height) - PADDING;
  if ((across ? place.height : place.width) < SVG_LINE_HEIGHT) return false;
  if (room < needed && room < FEWEST_LETTERS * SVG_LETTER_WIDTH) return false;
  (across ? svg_text : svg_upright_text)(page, place.x + place.width / 2,
                                         place.y + place.height / 2, "label",
                                         svg_shorten(page, name, room));
  return room >= needed;
}

void svg_heading(canvas *page, const type *t, const char *summary) {
  const char *name = svg_shorten(page, t->id.name, SVG_WIDTH / 2);
  svg_text(page, SVG_MARGIN, page->y + 10, "title",
           pool_format(page->e.memory, "%s %s: %s bytes", type_kind_name(t), name,
                       table_number(&page->e, t->bytes)));
  svg_text(page, SVG_MARGIN, page->y + 30, "faint", summary);
  page->y += 54;
}

const char *svg_colour(size_t index) {
  static const char *const styles[] = {"m c0", "m c1", "m c2", "m c3", "m c4", "m c5", "m c6"};
  return styles[index % COUNT_OF(styles)];
}

const char *svg_member_name(canvas *page, const member *m) {
  return pool_format(page->e.memory, "%s%s", m->name, emit_brackets(&page->e, m));
}

int svg_scale(int64_t part, int64_t whole, int pixels) {
  for (; whole > INT32_MAX; whole /= 2) part /= 2;
  return (int)((part * pixels + whole / 2) / whole);
}
