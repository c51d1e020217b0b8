// share PATH: threads find tensors, bind a model and fail, all at once on one checkpoint. Each must
// get the right bytes and its own errors.
#include "net.shape.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum { THREADS = 4, ROUNDS = 20 };

typedef struct {
  pthread_t thread;
  const shape_weights *files;
  int number;
  bool is_right;
} worker;

typedef struct {
  shape_weights *files;
  const char *path;
} reopening;

static bool finds_all(const shape_weights *files) {
  shape_weights_entry entry;
  shape_tensor tensor;
  for (size_t i = 0; shape_weights_at(files, i, &entry) == SHAPE_OK; i++)
    if (shape_weights_find(files, entry.key, &tensor) != SHAPE_OK ||
        memcmp(tensor.data, entry.data, entry.bytes) != 0)
      return false;
  return true;
}

static bool gets_own_errors(const worker *w) {
  char own[32];
  shape_tensor tensor;
  net_weights weights;
  snprintf(own, sizeof own, "absent.%d", w->number);
  if (shape_weights_find(w->files, own, &tensor) != SHAPE_NOT_FOUND) return false;
  if (!finds_all(w->files) || !strstr(shape_weights_error(w->files), own)) return false;

  net_sizes sizes = {.dim = 1000 + w->number, .heads = 1};
  snprintf(own, sizeof own, "dim = %d", 1000 + w->number);
  return net_weights_bind(&weights, &sizes, w->files) == SHAPE_MISMATCH &&
         strstr(shape_weights_error(w->files), own);
}

static void *work(void *context) {
  worker *w = context;
  w->is_right = true;
  for (int round = 0; round < ROUNDS; round++) {
    net_sizes sizes = {.heads = 2};
    net_weights weights;
    w->is_right &= net_weights_bind(&weights, &sizes, w->files) == SHAPE_OK &&
                   finds_all(w->files) && gets_own_errors(w);
  }
  return NULL;
}

static void *open_again(void *context) {
  reopening *job = context;
  shape_weights_close(job->files);
  shape_weights_open(&job->files, job->path);
  return NULL;
}

// Another thread closes the files and opens them again, most likely at the same address. They must
// not have this thread's old error.
static bool forgets_old_errors(const char *path) {
  enum { TRIES = 8 };
  reopening job = {.path = path};
  shape_weights_open(&job.files, path);
  bool is_right = true;
  for (int i = 0; is_right && i < TRIES; i++) {
    pthread_t thread;
    is_right = shape_weights_find(job.files, NULL, NULL) == SHAPE_BAD_ARGUMENT &&
               strstr(shape_weights_error(job.files), "is NULL") &&
               pthread_create(&thread, NULL, open_again, &job) == 0 &&
               pthread_join(thread, NULL) == 0 && !*shape_weights_error(job.files);
  }
  shape_weights_close(job.files);
  return is_right;
}

int main(int argc, char **argv) {
  shape_weights *files;
  if (argc != 2 || shape_weights_open(&files, argv[1]) != SHAPE_OK) return 2;
  worker workers[THREADS];
  for (int i = 0; i < THREADS; i++) {
    workers[i] = (worker){.files = files, .number = i};
    if (pthread_create(&workers[i].thread, NULL, work, &workers[i]) != 0) return 2;
  }
  bool is_right = true;
  for (int i = 0; i < THREADS; i++) {
    pthread_join(workers[i].thread, NULL);
    is_right &= workers[i].is_right;
  }
  // A thread that has had no failure of its own sees the latest of a binding.
  puts(shape_weights_error(files));
  shape_weights_close(files);
  return !is_right || !forgets_old_errors(argv[1]);
}
