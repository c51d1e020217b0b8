// An arena's plan: steps across, bytes upwards, a rectangle for each member. A long run of steps is
// wrapped into bands, like music, so that a column stays wide enough for a label. Members whose
// rectangle has no room for their name are listed underneath.
#include "emit/svg_canvas.h"
#include "sema/arena.h"

#include <string.h>

enum {
  PLOT_LEFT = 112,
  PLOT_WIDTH = SVG_RIGHT - PLOT_LEFT,
  BAND_STEPS = PLOT_WIDTH / SVG_LINE_HEIGHT,
  MOST_BANDS = 16, // past that, the columns get narrower
  STEP_NAME_WIDTH = 16 * SVG_LETTER_WIDTH,
  LIST_COLUMNS = 2,
  MOST_LISTED = 40,
};

typedef struct band {
  int first, end; // steps
  int columns;    // the steps that a full band has
  int top, height;
} band;

static int step_x(const band *b, int step) {
  return PLOT_LEFT + svg_scale(step - b->first, b->columns, PLOT_WIDTH);
}

static int offset_y(const band *b, const type *t, int64_t offset) {
  return b->top + b->height - svg_scale(offset, t->bytes, b->height);
}

static void draw_offsets(canvas *page, const type *t, const band *b) {
  static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  int shift = 0, width = step_x(b, b->end) - PLOT_LEFT;
  while (t->bytes >> shift > 7) shift++;
  for (int64_t offset = 0; offset <= t->bytes; offset += INT64_C(1) << shift) {
    int y = offset_y(b, t, offset);
    svg_line(page, PLOT_LEFT - 4, y, width + 4, 0, "grid");
    svg_text(page, PLOT_LEFT - 8, y, "faint end",
             pool_format(page->e.memory, "%s %s",
                         table_number(&page->e, offset >> (shift / 10 * 10)), units[shift / 10]));
  }
}

// Returns the height that the names take.
static int draw_step_names(canvas *page, const arena *plan, const band *b) {
  int longest = 0, y = b->top + b->height + 6;
  for (int step = b->first; step < b->end; step++) {
    int width = (int)strlen(plan->steps.items[step].name) * SVG_LETTER_WIDTH;
    if (width > longest) longest = width;
  }
  bool across = longest + SVG_LETTER_WIDTH <= PLOT_WIDTH / b->columns;
  for (int step = b->first; step < b->end; step += (b->columns - 1) / BAND_STEPS + 1) {
    const char *name = plan->steps.items[step].name;
    bool fullest = step == plan->fullest_step;
    int x = (step_x(b, step) + step_x(b, step + 1)) / 2;
    if (across)
      svg_text(page, x, y + 6, fullest ? "accent middle" : "faint middle", name);
    else
      svg_upright_text(page, x, y, fullest ? "accent end" : "faint end",
                       svg_shorten(page, name, STEP_NAME_WIDTH));
  }
  return 6 + (across ? SVG_LINE_HEIGHT : longest < STEP_NAME_WIDTH ? longest : STEP_NAME_WIDTH);
}

static const char *place_in_words(canvas *page, const member *m, arena_life life) {
  const char *steps = life.first == life.last
                          ? pool_format(page->e.memory, "step %d", life.first)
                          : pool_format(page->e.memory, "steps %d to %d", life.first, life.last);
  return pool_format(page->e.memory, "%s bytes at %s, %s", table_number(&page->e, m->bytes),
                     table_number(&page->e, m->offset), steps);
}

// Returns whether its whole name was written.
static bool draw_member(canvas *page, const type *t, const band *b, size_t index) {
  const member *m = &t->members.items[index];
  arena_life life = t->arena->lives[index];
  if (m->bytes == 0 || life.last < b->first || life.first >= b->end) return false;
  int left = step_x(b, life.first > b->first ? life.first : b->first);
  int right = step_x(b, life.last < b->end ? life.last + 1 : b->end);
  int top = offset_y(b, t, m->offset + m->bytes), bottom = offset_y(b, t, m->offset);
  if (bottom - top < 2) top = bottom - 2;
  box place = {left, top, right > left ? right - left : 1, bottom - top};
  const char *name = svg_member_name(page, m);
  svg_box(page, place, svg_colour(index),
          pool_format(page->e.memory, "%s: %s", name, place_in_words(page, m, life)));
  return svg_label(page, place, name);
}

static void draw_band(canvas *page, const type *t, const band *b, bool *labelled) {
  const arena *plan = t->arena;
  draw_offsets(page, t, b);
  for (size_t i = 0; i < t->members.count; i++) labelled[i] |= draw_member(page, t, b, i);
  svg_line(page, PLOT_LEFT, offset_y(b, t, plan->lower_bound), step_x(b, b->end) - PLOT_LEFT, 0,
           "bound");
  if (b->first <= plan->fullest_step && plan->fullest_step < b->end) {
    int x = step_x(b, plan->fullest_step), width = step_x(b, plan->fullest_step + 1) - x;
    bool on_left = x < SVG_WIDTH / 2;
    svg_box(page, (box){x, b->top - 7, width > 2 ? width : 2, 4}, "accent", NULL);
    svg_text(page, on_left ? x : x + width, b->top - 16, on_left ? "accent" : "accent end",
             "fullest step");
  }
  page->y = b->top + b->height + draw_step_names(page, plan, b) + 12;
}

static void list_unlabelled(canvas *page, const type *t, const bool *labelled) {
  enum { COLUMN_WIDTH = (SVG_RIGHT - SVG_MARGIN) / LIST_COLUMNS, GAP = 18, LEAST_NAME = 70 };
  int count = 0;
  for (size_t i = 0; i < t->members.count; i++) {
    if (labelled[i] || count++ >= MOST_LISTED) continue;
    const member *m = &t->members.items[i];
    int column = (count - 1) % LIST_COLUMNS, x = SVG_MARGIN + column * COLUMN_WIDTH;
    if (column == 0) page->y += SVG_ROW_HEIGHT;
    const char *place = place_in_words(page, m, t->arena->lives[i]);
    int room = COLUMN_WIDTH - 3 * GAP - (int)strlen(place) * SVG_LETTER_WIDTH;
    const char *name = svg_member_name(page, m);
    svg_box(page, (box){x, page->y - 14, 10, 10}, svg_colour(i), name);
    svg_text(page, x + GAP, page->y - 9, "plain",
             pool_format(page->e.memory, "%s: <tspan class=\"faint\">%s</tspan>",
                         svg_shorten(page, name, room > LEAST_NAME ? room : LEAST_NAME), place));
  }
  if (count <= MOST_LISTED) return;
  page->y += SVG_ROW_HEIGHT;
  svg_text(page, SVG_MARGIN, page->y - 9, "faint",
           pool_format(page->e.memory, "and %s more: point at a rectangle for its name",
                       table_number(&page->e, count - MOST_LISTED)));
}

void svg_draw_arena(canvas *page, const type *t) {
  const arena *plan = t->arena;
  int steps = (int)plan->steps.count;
  svg_heading(page, t,
              pool_format(page->e.memory, "lower bound %s (dashed); %s without sharing",
                          table_number(&page->e, plan->lower_bound),
                          table_number(&page->e, plan->total)));
  bool *labelled = POOL_ARRAY(page->e.memory, bool, t->members.count);
  int bands = (steps - 1) / BAND_STEPS + 1;
  if (bands > MOST_BANDS) bands = MOST_BANDS;
  band b = {.columns = (steps - 1) / bands + 1, .height = bands > 4 ? 280 : 400};
  for (; t->bytes > 0 && b.first < steps; b.first = b.end) {
    b.end = b.first + b.columns < steps ? b.first + b.columns : steps;
    b.top = page->y + 16;
    draw_band(page, t, &b, labelled);
  }
  list_unlabelled(page, t, labelled);
}
