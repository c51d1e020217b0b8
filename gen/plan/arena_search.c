// Searches for a plan within a capacity, depth first.
//
// Each turn picks a section in a valley of the skyline and places one of its pieces on the floor,
// or, on coming back, postpones that piece. It picks where the search has failed most, where there
// is least room and where there are fewest pieces to choose from. After a failure it goes straight
// back to the last move that touched the sections to blame. Parts of the group that no unplaced
// piece links any more are finished one at a time. Runs are cut short on Luby's schedule and begun
// again with other preferences, so a search that has the work for it is still exhaustive.
//
// Pruning by the unplaced bytes of a section, and taking unlinked parts apart, are ideas from
// Michael D. Moffitt's MiniMalloc.
#include "plan/arena_skyline.h"

enum {
  FAILURES_PER_RUN = 100, // times the Luby number
  FAILURE_WEIGHT = 16,
  MAX_CHANGES = 1 << 21, // bounds the trail, and with it the stack
};

typedef struct move {
  size_t changes; // before it
  int piece;      // the one placed; -1 if no alternative is left to try
  stretch part;   // the linked sections that it was chosen among
  stretch touched;
  stretch grounds; // the sections that ruled out the alternatives
} move;

typedef struct search {
  pool memory;
  const arena_group *group;
  skyline sky;
  LIST(move) stack;
  size_t depth;
  int64_t *offsets;    // of each placed piece
  int64_t *preference; // for each piece
  int64_t *weight;     // of each section: grows with its failures in this run
  int *ending;         // for each section: zero, except while a valley is being looked at
  int64_t least_cost;  // of an option in a section without room; the less, the more room matters
  uint64_t random;
} search;

static int random_below(search *s, int limit) {
  s->random = s->random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
  return (int)((s->random >> 33) % (uint64_t)limit);
}

typedef struct candidate {
  int at; // -1 for none
  int options;
  int64_t weight, cost; // the greatest ratio wins
} candidate;

static bool can_place(const piece *p, int64_t floor) {
  return p->low == floor && p->rest == floor;
}

// A piece on a valley's floor lies wholly inside it, so one sweep counts every section's options.
static void consider_valley(search *s, stretch valley, candidate *best) {
  skyline *sky = &s->sky;
  int64_t unit = sky->capacity / 2048 + 1;
  int options = 0;
  for (int at = valley.first; at <= valley.last; at++) {
    const section *here = &sky->sections[at];
    for (int i = here->born; i < here[1].born; i++) {
      if (!can_place(&sky->pieces[i], here->floor)) continue;
      options++;
      s->ending[sky->pieces[i].life.last]++;
    }
    int64_t room = sky->capacity - here->floor - here->unplaced;
    int64_t cost = options * (s->least_cost + room / unit);
    if (s->weight[at] * best->cost > best->weight * cost)
      *best = (candidate){at, options, s->weight[at], cost};
    options -= s->ending[at];
    s->ending[at] = 0;
    sky->work -= 4 + here[1].born - here->born;
  }
}

static candidate choose_section(search *s, stretch part) {
  const section *all = s->sky.sections;
  candidate best = {.at = -1, .cost = 1};
  s->sky.work -= part.last - part.first + 20;
  for (int first = part.first, last; first <= part.last; first = last + 1) {
    int64_t floor = all[first].floor;
    for (last = first; all[last].links && all[last + 1].floor == floor;) last++;
    bool falls_left = first > 0 && all[first - 1].links && all[first - 1].floor < floor;
    bool falls_right = all[last].links && all[last + 1].floor < floor;
    if (floor != SKYLINE_DONE && !falls_left && !falls_right)
      consider_valley(s, (stretch){first, last}, &best);
  }
  return best;
}

// Looks in the part of the last move, and when that is finished in the parts around it.
static candidate choose_next(search *s) {
  for (size_t depth = s->depth; depth > 0;) {
    stretch part = s->stack.items[depth - 1].part;
    candidate best = choose_section(s, part);
    if (best.at >= 0) return best;
    for (; depth > 0; depth--, s->sky.work--) {
      stretch outer = s->stack.items[depth - 1].part;
      if (outer.first < part.first || outer.last > part.last) break;
    }
  }
  return choose_section(s, (stretch){0, s->group->sections - 1});
}

static stretch part_around(const skyline *sky, int at) {
  stretch part = {at, at};
  while (part.first > 0 && sky->sections[part.first - 1].links) part.first--;
  while (sky->sections[part.last].links) part.last++;
  return part;
}

// A piece that reaches a valley's wall leaves no sliver, and one level with it leaves no step.
static int64_t snugness(const search *s, const piece *p, int beside) {
  if (beside < 0 || beside == s->group->sections) return 3;
  int64_t floor = s->sky.sections[beside].floor;
  return floor == p->low + p->bytes ? 9 : floor > p->low ? 3 : 1;
}

static int choose_piece(search *s, const section *here) {
  int best = -1;
  int64_t best_score = 0;
  s->sky.work -= here->count;
  for (int i = 0; i < here->count; i++) {
    const piece *p = &s->sky.pieces[here->pieces[i]];
    if (!can_place(p, here->floor)) continue;
    int64_t score = s->preference[here->pieces[i]] * snugness(s, p, p->life.first - 1) *
                    snugness(s, p, p->life.last + 1);
    if (score <= best_score) continue;
    best_score = score;
    best = here->pieces[i];
  }
  return best;
}

static bool advance(search *s, candidate chosen) {
  skyline *sky = &s->sky;
  if (s->depth == s->stack.count) LIST_PUSH(&s->memory, s->stack, (move){0});
  move *next = &s->stack.items[s->depth++];
  *next = (move){sky->changes, -1, .part = part_around(sky, chosen.at)};
  if (chosen.options > 0) {
    next->piece = choose_piece(s, &sky->sections[chosen.at]);
    s->offsets[next->piece] = sky->pieces[next->piece].low;
  }
  bool fits = next->piece >= 0 ? skyline_place(sky, next->piece) : skyline_abandon(sky, chosen.at);
  next->touched = next->grounds = sky->touched;
  return fits;
}

// Takes back moves, up to the last one that is to blame and has an alternative. NULL if none has.
static move *retreat(search *s) {
  stretch *blame = &s->sky.blame;
  s->weight[blame->first + random_below(s, blame->last - blame->first + 1)] += FAILURE_WEIGHT;
  for (; s->depth > 0; s->depth--) {
    move *last = &s->stack.items[s->depth - 1];
    if (last->touched.last < blame->first || last->touched.first > blame->last) continue;
    if (last->piece >= 0) return last;
    *blame = stretch_join(*blame, last->grounds);
  }
  return NULL;
}

static bool try_alternative(search *s, move *failed) {
  int index = failed->piece;
  skyline_undo(&s->sky, failed->changes);
  failed->piece = -1;
  failed->touched = s->sky.pieces[index].life;
  failed->grounds = stretch_join(s->sky.blame, failed->touched);
  return skyline_postpone(&s->sky, index);
}

static arena_outcome run(search *s, int64_t failures) {
  bool fits = true;
  while (s->sky.work >= 0 && failures >= 0 && s->sky.changes < MAX_CHANGES) {
    if (fits) {
      candidate chosen = choose_next(s);
      if (chosen.at < 0) return ARENA_FOUND;
      fits = advance(s, chosen);
    } else {
      move *failed = retreat(s);
      if (!failed) return ARENA_IMPOSSIBLE;
      fits = try_alternative(s, failed);
      failures--;
    }
  }
  return ARENA_UNDECIDED;
}

// Runs prefer long lives and large pieces by turns. Loose problems want room to matter
// much, and tight ones little. Failures are forgotten: kept, they drown out the room.
static void restart(search *s, int64_t number) {
  skyline_undo(&s->sky, 0);
  s->depth = 0;
  s->least_cost = random_below(s, 2) ? 16 : 96;
  int64_t unit = s->sky.capacity / 65536 + 1;
  for (int i = 0; i < s->group->count; i++) {
    const arena_item *item = &s->group->items[i];
    int64_t merit = number % 2 ? item->last - item->first : item->bytes / unit;
    s->preference[i] = (merit + 1) * (100 + random_below(s, 20));
  }
  for (int at = 0; at < s->group->sections; at++)
    s->weight[at] = 4 * FAILURE_WEIGHT + random_below(s, 4);
  s->sky.work -= 4 * (int64_t)s->group->count;
}

// 1, 1, 2, 1, 1, 2, 4, ... for 1, 2, 3, ...
static int64_t luby(int64_t number) {
  for (;;) {
    int64_t period = 1;
    while (period < number) period = 2 * period + 1;
    if (period == number) return (period + 1) / 2;
    number -= period / 2;
  }
}

arena_outcome arena_search(arena_group *group, int64_t capacity, int64_t *work) {
  search s = {.group = group, .sky = {.capacity = capacity, .work = *work}};
  if (!skyline_start(&s.sky, &s.memory, group)) {
    *work = -1;
    return ARENA_UNDECIDED;
  }
  s.random = (uint64_t)*work; // differs from one search of a group to the next
  s.offsets = POOL_ARRAY(&s.memory, int64_t, (size_t)group->count);
  s.preference = POOL_ARRAY(&s.memory, int64_t, (size_t)group->count);
  s.weight = POOL_ARRAY(&s.memory, int64_t, (size_t)group->sections);
  s.ending = POOL_ARRAY(&s.memory, int, (size_t)group->sections);

  arena_outcome outcome = ARENA_UNDECIDED;
  for (int64_t number = 1; outcome == ARENA_UNDECIDED && s.sky.work >= 0; number++) {
    restart(&s, number);
    outcome = run(&s, FAILURES_PER_RUN * luby(number));
  }
  if (outcome == ARENA_FOUND) arena_group_offer(group, s.offsets);
  *work = s.sky.work;
  pool_free(&s.memory);
  return outcome;
}
