// The moves of the arena search, and what follows from each.
//
// If there is a plan, there is one in which no piece could be moved down. So a piece either lies on
// one that is placed already, or must wait for another to go beneath it; and it never has a hole of
// its own size below it. A move fails when it breaks that, or when the unplaced pieces of a section
// no longer fit between its floor and the capacity.
#include "plan/arena_skyline.h"

// Bounds the sections' lists of pieces.
enum { MAX_ENTRIES = 4000000 };

static int length(stretch life) {
  return life.last - life.first + 1;
}

static void list_pieces(skyline *sky, const arena_group *group) {
  for (int at = 0; at < group->sections; at++) {
    section *here = &sky->sections[at];
    here->pieces = POOL_ARRAY(sky->memory, int, (size_t)here->count);
    here->count = 0;
  }
  for (int i = group->count - 1; i >= 0; i--)
    for (int at = group->items[i].first; at <= group->items[i].last; at++)
      sky->sections[at].pieces[sky->sections[at].count++] = sky->sections[at].witness = i;
}

bool skyline_start(skyline *sky, pool *memory, const arena_group *group) {
  int64_t entries = 0;
  for (int i = 0; i < group->count; i++)
    entries += group->items[i].last - group->items[i].first + 1;
  if (entries > MAX_ENTRIES) return false;

  sky->memory = memory;
  sky->work -= 4 * entries;
  sky->pieces = POOL_ARRAY(memory, piece, (size_t)group->count);
  sky->sections = POOL_ARRAY(memory, section, (size_t)group->sections + 1);
  for (int i = 0; i < group->count; i++) {
    const arena_item *item = &group->items[i];
    sky->pieces[i] = (piece){0, 0, item->bytes, item->align, {item->first, item->last}};
    sky->sections[item->first + 1].born = i + 1;
    for (int at = item->first; at <= item->last; at++) {
      sky->sections[at].count++;
      sky->sections[at].unplaced += item->bytes;
      sky->sections[at].links += at < item->last;
    }
  }
  list_pieces(sky, group);
  return true;
}

static void lengthen_trail(skyline *sky) {
  LIST_PUSH(sky->memory, sky->trail, (skyline_change){0});
}

static inline void change(skyline *sky, int64_t *at, int64_t value) {
  if (sky->changes == sky->trail.count) lengthen_trail(sky);
  sky->trail.items[sky->changes++] = (skyline_change){at, *at};
  *at = value;
}

void skyline_undo(skyline *sky, size_t changes) {
  sky->work -= 2 * (int64_t)(sky->changes - changes);
  for (size_t i = sky->changes; i-- > changes;) *sky->trail.items[i].at = sky->trail.items[i].was;
  sky->changes = changes;
}

static void set_low(skyline *sky, piece *moved, int64_t low) {
  change(sky, &moved->low, low);
  sky->touched = stretch_join(sky->touched, moved->life);
}

// The floor is known not to be below `least`.
static int64_t find_floor(skyline *sky, section *here, int64_t least) {
  int64_t floor = SKYLINE_DONE;
  int i = 0, witness = here->witness;
  for (; i < here->count && floor > least; i++) {
    int64_t low = sky->pieces[here->pieces[i]].low;
    witness = low < floor ? here->pieces[i] : witness;
    floor = low < floor ? low : floor;
  }
  here->witness = witness;
  sky->work -= i + 4;
  return floor;
}

// Brings the floors of the touched sections up to date.
static bool settle(skyline *sky) {
  sky->work -= length(sky->touched);
  for (int at = sky->touched.first; at <= sky->touched.last; at++) {
    section *here = &sky->sections[at];
    if (here->floor == SKYLINE_DONE) continue;
    if (sky->pieces[here->witness].low != here->floor) {
      int64_t floor = find_floor(sky, here, here->floor);
      if (floor != here->floor) change(sky, &here->floor, floor);
    }
    if (here->floor > sky->capacity - here->unplaced) {
      sky->blame = (stretch){at, at};
      return false;
    }
  }
  return true;
}

// The pieces that one piece meets, itself included, are those of its first section and then those
// born during the rest of its life.
typedef struct neighbours {
  const int *listed;
  int listed_count, first_born, count;
} neighbours;

static neighbours neighbours_of(skyline *sky, const piece *centre) {
  const section *first = &sky->sections[centre->life.first];
  int born = sky->sections[centre->life.last + 1].born - first[1].born;
  sky->work -= 2 * (int64_t)(first->count + born);
  return (neighbours){first->pieces, first->count, first[1].born, first->count + born};
}

static piece *neighbour(const skyline *sky, const neighbours *all, int i) {
  return &sky->pieces[i < all->listed_count ? all->listed[i]
                                            : all->first_born + i - all->listed_count];
}

bool skyline_place(skyline *sky, int index) {
  piece *placed = &sky->pieces[index];
  int64_t top = placed->low + placed->bytes;
  sky->touched = STRETCH_NONE;
  set_low(sky, placed, SKYLINE_DONE);

  neighbours all = neighbours_of(sky, placed);
  for (int i = 0; i < all.count; i++) {
    piece *other = neighbour(sky, &all, i);
    if (other->low == SKYLINE_DONE || other->rest >= top) continue;
    change(sky, &other->rest, arena_round_up(top, other->align));
    if (other->rest > other->low) set_low(sky, other, other->rest);
  }
  for (int at = placed->life.first; at <= placed->life.last; at++) {
    section *here = &sky->sections[at];
    change(sky, &here->unplaced, here->unplaced - placed->bytes);
    change(sky, &here->floor, here->unplaced ? top : SKYLINE_DONE);
    if (at < placed->life.last) change(sky, &here->links, here->links - 1);
  }
  return settle(sky);
}

// Raises a piece to the lowest top that an unplaced neighbour can have.
static bool lift(skyline *sky, piece *lifted) {
  int64_t least_low = SKYLINE_DONE, least_top = SKYLINE_DONE;
  neighbours all = neighbours_of(sky, lifted);
  for (int i = 0; i < all.count; i++) {
    const piece *other = neighbour(sky, &all, i);
    if (other == lifted || other->low == SKYLINE_DONE) continue;
    if (other->low < least_low) least_low = other->low;
    if (other->low + other->bytes < least_top) least_top = other->low + other->bytes;
  }
  if (least_low >= lifted->rest + lifted->bytes || least_top > sky->capacity - lifted->bytes) {
    sky->blame = lifted->life;
    sky->touched = stretch_join(sky->touched, lifted->life);
    return false;
  }
  set_low(sky, lifted, arena_round_up(least_top, lifted->align));
  return true;
}

bool skyline_postpone(skyline *sky, int index) {
  piece *postponed = &sky->pieces[index];
  int64_t low = postponed->low;
  sky->touched = STRETCH_NONE;
  if (!lift(sky, postponed)) return false;

  // A twin would do no better in its place.
  const section *first = &sky->sections[postponed->life.first];
  for (piece *twin = &sky->pieces[first->born]; twin < &sky->pieces[first[1].born]; twin++)
    if (twin->low == low && twin->bytes == postponed->bytes && twin->align == postponed->align &&
        twin->life.last == postponed->life.last)
      set_low(sky, twin, postponed->low);
  return settle(sky);
}

bool skyline_abandon(skyline *sky, int at) {
  const section *here = &sky->sections[at];
  bool lifted = true;
  sky->touched = STRETCH_NONE;
  sky->work -= here->count;
  for (int i = 0; i < here->count && lifted; i++)
    if (sky->pieces[here->pieces[i]].low == here->floor)
      lifted = lift(sky, &sky->pieces[here->pieces[i]]);
  return lifted && settle(sky);
}
