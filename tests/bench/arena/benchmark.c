// Plans the recorded problems named on the command line, each also mirrored and shuffled, and then
// generated ones of 10,000 buffers. Times are of planning and verifying together.
#include "arena/problems.h"
#include "support/pool.h"
#include "support/timing.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

typedef struct problem {
  arena_buffer *buffers;
  size_t count;
  int64_t lower_bound, greedy;
  int64_t known_capacity; // 0 for a network
} problem;

typedef struct result {
  arena_plan plan;
  double seconds;
  bool sound;
} result;

typedef struct tally {
  int hard, within_capacity;
} tally;

static int64_t field(const json_t *object, const char *key) {
  return json_integer_value(json_object_get(object, key));
}

static bool read_problem(problem *out, const char *path) {
  json_t *root = json_load_file(path, 0, NULL);
  const json_t *tensors = json_object_get(root, "tensors");
  size_t count = json_array_size(tensors);
  int64_t align = field(root, "alignment");
  arena_buffer *buffers = count > 0 && align > 0 ? calloc(count, sizeof *buffers) : NULL;
  for (size_t i = 0; buffers && i < count; i++) {
    const json_t *tensor = json_array_get(tensors, i);
    buffers[i] = (arena_buffer){(field(tensor, "bytes") + align - 1) / align * align, align,
                                (int)field(tensor, "first"), (int)field(tensor, "last"), 0};
  }
  *out = (problem){buffers, count, field(root, "lower_bound"), field(root, "greedy"),
                   field(root, "known_capacity")};
  json_decref(root);
  return buffers != NULL;
}

static result solve(const problem *p) {
  double start = timing_seconds();
  arena_plan plan = arena_plan_buffers(p->buffers, p->count, ARENA_MAX_WORK);
  bool sound = arena_verify(p->buffers, p->count, plan.bytes);
  return (result){plan, timing_seconds() - start, sound};
}

static const char *verdict(bool met) {
  return met ? "met" : "MISSED";
}

static void print_row(const char *name, const problem *p, result r, const char *target, bool met) {
  double bound = (double)r.plan.lower_bound;
  printf("%-32.32s %7zu %11" PRId64 " %11" PRId64 " %7.3f %7.3f %8.1f  %-22s %s\n", name, p->count,
         r.plan.lower_bound, r.plan.bytes, (double)r.plan.bytes / bound, (double)p->greedy / bound,
         r.seconds * 1e3, target, verdict(met && r.sound && r.plan.bytes <= p->greedy));
  fflush(stdout);
}

static void run_recorded(const char *name, const problem *p, tally *totals) {
  result r = solve(p);
  if (p->known_capacity == 0) {
    print_row(name, p, r, "the bound, 100 ms", r.plan.bytes == p->lower_bound && r.seconds < 0.1);
    return;
  }
  bool near = r.plan.bytes * 100 <= p->known_capacity * 101;
  print_row(name, p, r, "capacity + 1%, 5 s", near && r.seconds < 5);
  totals->hard++;
  totals->within_capacity += r.plan.bytes <= p->known_capacity;
}

static bool run_file(const char *path, tally *totals) {
  problem p;
  if (!read_problem(&p, path)) return false;
  const char *slash = strrchr(path, '/'), *file = slash ? slash + 1 : path;
  char name[64];
  snprintf(name, sizeof name, "%.*s", (int)strcspn(file, "."), file);
  run_recorded(name, &p, totals);

  uint64_t seed = 1;
  problem_disguise(p.buffers, p.count, &seed);
  p.greedy = problem_greedy(p.buffers, p.count);
  run_recorded("  mirrored and shuffled", &p, totals);
  free(p.buffers);
  return true;
}

static void run_generated(void) {
  static const struct {
    const char *name;
    problem_kind kind;
  } cases[] = {
      {"random, short lives", {10000, 16, 4096, 4, 4}},
      {"random, mixed alignments", {10000, 40, 1024, 0, 6}},
      {"random, long lives", {10000, 200, 4096, 4, 4}},
      {"random, very long lives", {10000, 6000, 4096, 4, 4}},
      {"random, all in one step", {1, 1, 1024, 0, 6}},
  };
  static arena_buffer buffers[10000];
  uint64_t seed = 2;
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    problem p = {.buffers = buffers, .count = COUNT_OF(buffers)};
    problem_random(buffers, p.count, cases[i].kind, &seed);
    p.greedy = problem_greedy(buffers, p.count);
    result r = solve(&p);
    print_row(cases[i].name, &p, r, "5 s", r.seconds < 5);
  }
}

static double peak_mebibytes(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
#ifdef __APPLE__
  return (double)usage.ru_maxrss / (1 << 20);
#else
  return (double)usage.ru_maxrss / (1 << 10);
#endif
}

int main(int argc, char **argv) {
  puts("Arena plans. Every target includes: verified, and no larger than greedy.");
  printf("%-32s %7s %11s %11s %7s %7s %8s  %s\n", "problem", "members", "lower bound", "plan",
         "/ bound", "greedy", "ms", "target");
  tally totals = {0};
  for (int i = 1; i < argc; i++) {
    if (run_file(argv[i], &totals)) continue;
    fprintf(stderr, "%s: not an allocation problem\n", argv[i]);
    return 1;
  }
  run_generated();
  if (totals.hard > 0)
    printf("At or below the known capacity: %d of %d (nine in ten: %s)\n", totals.within_capacity,
           totals.hard, verdict(totals.within_capacity * 10 >= totals.hard * 9));
  if (argc == 1) puts("The recorded problems were skipped: SHAPEC_TEST_DATA is not set.");
  double peak = peak_mebibytes();
  printf("Peak memory: %.0f MiB (256 MiB: %s)\n", peak, verdict(peak < 256));
  return 0;
}
