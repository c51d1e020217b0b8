// An arena's plan: steps across, bytes upwards, a rectangle for each member. A long run of steps is
// wrapped into bands, below an overview, so that a column stays wide enough for a label. Members
// whose rectangle has no room for their name are listed underneath.
#include "describe/svg_canvas.h"

#include <string.h>

enum {
  PLOT_LEFT = 112,
  PLOT_WIDTH = SVG_RIGHT - PLOT_LEFT,
  BAND_STEPS = PLOT_WIDTH / SVG_LINE_HEIGHT,
  MOST_BANDS = 16, // past that, the columns get narrower
  STEP_NAME_WIDTH = 16 * SVG_LETTER_WIDTH,
  MOST_LISTED = 40,
};

typedef struct band {
  int first, end; // steps
  int columns;    // the steps that a full band has
  int64_t bytes;  // at its top
  int top, height;
} band;

static int step_x(const band *b, int step) {
  return PLOT_LEFT + svg_scale(step - b->first, b->columns, PLOT_WIDTH);
}

static int step_middle(const band *b, int step) {
  return (step_x(b, step) + step_x(b, step + 1)) / 2;
}

static int offset_y(const band *b, int64_t offset) {
  return b->top + b->height - svg_scale(offset, b->bytes, b->height);
}

static void draw_offsets(canvas *page, const band *b) {
  static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  int shift = 0, width = step_x(b, b->end) - PLOT_LEFT;
  while (b->bytes >> shift > 7) shift++;
  for (int64_t offset = 0; offset <= b->bytes; offset += INT64_C(1) << shift) {
    int y = offset_y(b, offset);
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
    int x = step_middle(b, step);
    if (across)
      svg_text(page, x, y + 6, fullest ? "accent middle" : "faint middle", name);
    else
      svg_upright_text(page, x, y, fullest ? "accent end" : "faint end",
                       svg_shorten(page, name, STEP_NAME_WIDTH));
  }
  return 6 + (across ? SVG_LINE_HEIGHT : longest < STEP_NAME_WIDTH ? longest : STEP_NAME_WIDTH);
}

// Step names are cut to `width`.
static const char *place_in_words(canvas *page, const type *t, size_t index, int width) {
  const member *m = &t->members.items[index];
  arena_life life = t->arena->lives[index];
  const char *first = svg_shorten(page, t->arena->steps.items[life.first].name, width);
  const char *last = svg_shorten(page, t->arena->steps.items[life.last].name, width);
  text words = {0};
  text_format(&words, "%s byte%s at %s, ", table_number(&page->e, m->bytes),
              m->bytes == 1 ? "" : "s", table_number(&page->e, m->offset));
  if (life.first == life.last)
    text_format(&words, "in %s", first);
  else
    text_format(&words, "%s to %s", first, last);
  if (m->is_state) text_add(&words, ", state");
  if (m->is_over)
    text_format(&words, ", over %s", svg_shorten(page, t->members.items[m->under].name, width));
  if (life.replaces)
    text_format(&words, ", in place of %s", svg_shorten(page, life.replaces->name, width));
  return text_finish(&words, page->e.memory);
}

static bool shows(const band *b, const type *t, size_t index) {
  arena_life life = t->arena->lives[index];
  const member *m = &t->members.items[index];
  return m->bytes > 0 && !m->is_over && life.last >= b->first && life.first < b->end;
}

// However small the member, its rectangle can be seen. Where one is written in place of another,
// they meet in the middle of that step.
static box member_box(const band *b, const type *t, size_t index) {
  const member *m = &t->members.items[index];
  arena_life life = t->arena->lives[index];
  int left = step_x(b, life.first > b->first ? life.first : b->first);
  int right = step_x(b, life.last < b->end ? life.last + 1 : b->end);
  if (life.replaces && life.first >= b->first) left = step_middle(b, life.first);
  if (life.is_replaced && life.last < b->end) right = step_middle(b, life.last);
  int top = offset_y(b, m->offset + m->bytes), bottom = offset_y(b, m->offset);
  if (bottom - top < 2) top = bottom - 2;
  return (box){left, top, right > left ? right - left : 1, bottom - top};
}

static void draw_lower_bound(canvas *page, const arena *plan, const band *b) {
  if (plan->lower_bound > b->bytes) return;
  svg_line(page, PLOT_LEFT, offset_y(b, plan->lower_bound), step_x(b, b->end) - PLOT_LEFT, 0,
           "bound");
  if (plan->fullest_step < b->first || plan->fullest_step >= b->end) return;
  int x = step_x(b, plan->fullest_step), width = step_x(b, plan->fullest_step + 1) - x;
  bool on_left = x < SVG_WIDTH / 2;
  svg_box(page, (box){x, b->top - 7, width > 2 ? width : 2, 4}, "accent", NULL);
  svg_text(page, on_left ? x : x + width, b->top - 16, on_left ? "accent" : "accent end",
           "fullest step");
}

// All the steps at once, with the number of the step at which each band begins.
static void draw_overview(canvas *page, const type *t, int band_steps) {
  int steps = (int)t->arena->steps.count;
  band all = {0, steps, steps, t->bytes, page->y + 16, 200};
  draw_offsets(page, &all);
  for (size_t i = 0; i < t->members.count; i++)
    if (shows(&all, t, i)) svg_box(page, member_box(&all, t, i), svg_colour(i), NULL);
  draw_lower_bound(page, t->arena, &all);
  page->y = all.top + all.height;
  for (int step = 0; step < steps; step += band_steps) {
    svg_line(page, step_x(&all, step), page->y, 0, 16, "grid");
    svg_text(page, step_x(&all, step) + 3, page->y + 10, "faint", table_number(&page->e, step));
  }
  page->y += 44;
}

// Scales a band to its own members if they leave a third of the arena unused, and says so.
static void start_band(canvas *page, const type *t, band *b) {
  int64_t used = 1;
  for (size_t i = 0; i < t->members.count; i++) {
    const member *m = &t->members.items[i];
    if (shows(b, t, i) && m->offset + m->bytes > used) used = m->offset + m->bytes;
  }
  b->bytes = used < t->bytes / 3 * 2 ? used : t->bytes;
  svg_text(page, SVG_MARGIN, page->y, "plain",
           pool_format(page->e.memory, "steps %s to %s%s", table_number(&page->e, b->first),
                       table_number(&page->e, b->end - 1),
                       b->bytes < t->bytes ? ", magnified" : ""));
  page->y += SVG_ROW_HEIGHT;
}

// Marks the members whose whole name it writes.
static void draw_band(canvas *page, const type *t, const band *b, bool *labelled) {
  draw_offsets(page, b);
  for (size_t i = 0; i < t->members.count; i++) {
    if (!shows(b, t, i)) continue;
    const char *name = svg_member_name(page, &t->members.items[i]);
    box place = member_box(b, t, i);
    svg_box(page, place, svg_colour(i),
            pool_format(page->e.memory, "%s: %s", name, place_in_words(page, t, i, SVG_WIDTH)));
    labelled[i] |= svg_label(page, place, name);
  }
  draw_lower_bound(page, t->arena, b);
  page->y = b->top + b->height + draw_step_names(page, t->arena, b) + SVG_ROW_HEIGHT;
}

static void list_unlabelled(canvas *page, const type *t, const bool *labelled) {
  int count = 0;
  for (size_t i = 0; i < t->members.count; i++) count += !labelled[i];
  if (count > MOST_LISTED) {
    svg_text(page, SVG_MARGIN, page->y, "faint",
             pool_format(page->e.memory,
                         "%s members have no room for their name: point at one to see it.",
                         table_number(&page->e, count)));
    return;
  }
  for (size_t i = 0; i < t->members.count; i++) {
    if (labelled[i]) continue;
    const char *name = svg_member_name(page, &t->members.items[i]);
    svg_box(page, (box){SVG_MARGIN, page->y, 10, 10}, svg_colour(t->members.items[i].family), NULL);
    svg_text(page, SVG_MARGIN + 18, page->y + 5, "plain",
             pool_format(page->e.memory, "%s: <tspan class=\"faint\">%s</tspan>",
                         svg_shorten(page, name, 3 * STEP_NAME_WIDTH),
                         place_in_words(page, t, i, STEP_NAME_WIDTH)));
    page->y += SVG_ROW_HEIGHT;
  }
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
  band b = {.columns = (steps - 1) / bands + 1, .bytes = t->bytes, .height = bands > 4 ? 300 : 400};
  if (t->bytes > 0 && bands > 1) draw_overview(page, t, b.columns);
  for (; t->bytes > 0 && b.first < steps; b.first = b.end) {
    b.end = b.first + b.columns < steps ? b.first + b.columns : steps;
    if (bands > 1) start_band(page, t, &b);
    b.top = page->y + 16;
    draw_band(page, t, &b, labelled);
  }
  list_unlabelled(page, t, labelled);
}
