// Trains the network on Fashion-MNIST by gradient descent with momentum, and tests it after each
// epoch.
#include "dataset.h"
#include "network.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_FOLDER "/usr/share/datasets/fashion-mnist"
#define MOMENTUM 0.9F

enum { REPORTS_PER_EPOCH = 10, LARGEST_OPTION = 1000000 };

typedef struct {
  const char *folder;
  const char *output;
  long batch;
  long epochs;
} options;

static bool parse_count(const char *text, long *count) {
  char *end;
  *count = strtol(text, &end, 10);
  return *end == '\0' && *count >= 1 && *count <= LARGEST_OPTION;
}

static bool parse_option(options *o, const char *name, const char *value) {
  if (!value) return false;
  if (strcmp(name, "--batch") == 0) return parse_count(value, &o->batch);
  if (strcmp(name, "--epochs") == 0) return parse_count(value, &o->epochs);
  if (strcmp(name, "--data") == 0)
    o->folder = value;
  else if (strcmp(name, "--save") == 0)
    o->output = value;
  else
    return false;
  return true;
}

// Larger batches give steadier gradients, and so allow longer steps. The rate falls to 0 as `done`,
// the share of the training that is over, goes to 1.
static float learning_rate(long batch, double done) {
  return (float)(fmin(0.001 * (double)batch, 0.05) * (1 - done));
}

static void train_epoch(net_params *params, const dataset *set, dataset *batch, long epoch,
                        const options *o) {
  shape_blob all = net_params_generic(params);
  ptrdiff_t total = set->labels.dim_n, steps = 0, reports = 0;
  double losses = 0;
  for (ptrdiff_t first = 0; first < total; first += o->batch) {
    dataset_take(batch, set, first);
    // What is left of the last gradient is the momentum.
    shape_blob_scale(&all, SHAPE_BLOB_DIFF, MOMENTUM);
    losses += network_learn(params, &batch->pictures, &batch->labels);
    double done = ((double)epoch + (double)first / (double)total) / (double)o->epochs;
    net_params_update(params, learning_rate(o->batch, done));
    steps++;

    ptrdiff_t seen = first + o->batch < total ? first + o->batch : total;
    if (seen * REPORTS_PER_EPOCH / total == reports) continue;
    reports = seen * REPORTS_PER_EPOCH / total;
    printf("epoch %ld  %5td/%td  loss %.3f\n", epoch + 1, seen, total, losses / (double)steps);
    fflush(stdout);
    losses = 0;
    steps = 0;
  }
}

static double percent_right(const net_weights *weights, const dataset *set) {
  ptrdiff_t right = 0;
  for (ptrdiff_t n = 0; n < set->labels.dim_n; n++)
    right += network_classify(weights, net_nth_of_const(&set->pictures, n)) ==
             net_labels_get(&set->labels, n);
  return 100.0 * (double)right / (double)set->labels.dim_n;
}

static bool save(const net_weights *weights, const char *path) {
  shape_status status = net_weights_save(weights, path);
  if (status)
    fprintf(stderr, "train: %s: %s\n", path,
            status == SHAPE_IO_ERROR ? strerror(errno) : shape_status_text(status));
  return status == SHAPE_OK;
}

static bool train(dataset *training, const dataset *test, dataset *batch, const options *o) {
  static net_params params;
  uint64_t seed = 1;
  network_init(&params.data, &seed);
  for (long epoch = 0; epoch < o->epochs; epoch++) {
    dataset_shuffle(training, &seed);
    train_epoch(&params, training, batch, epoch, o);
    printf("epoch %ld  test accuracy %.2f%%\n", epoch + 1, percent_right(&params.data, test));
  }
  return !o->output || save(&params.data, o->output);
}

int main(int argc, char **argv) {
  options o = {.folder = DEFAULT_FOLDER, .batch = 32, .epochs = 2};
  for (int i = 1; i < argc; i += 2) {
    if (parse_option(&o, argv[i], argv[i + 1])) continue;
    fputs("usage: train [--batch N] [--epochs N] [--data FOLDER] [--save FILE]\n"
          "N is from 1 to 1000000. Debian's dataset-fashion-mnist fills the default "
          "folder,\n" DEFAULT_FOLDER ".\n",
          stderr);
    return 2;
  }
  dataset training = {0}, test = {0}, batch = {0};
  bool done = dataset_read(&training, o.folder, "train") && dataset_read(&test, o.folder, "t10k") &&
              dataset_allocate(&batch, o.batch) && train(&training, &test, &batch, &o);
  dataset_free(&training);
  dataset_free(&test);
  dataset_free(&batch);
  return done ? 0 : 1;
}
