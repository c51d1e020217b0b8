#ifndef TRAIN_DATASET_H
#define TRAIN_DATASET_H

#include "net.shape.h"

typedef struct {
  net_pictures pictures;
  net_labels labels;
} dataset;

// Both print the reason if they fail. `set` starts as all zeros, and is to be freed either way.
bool dataset_allocate(dataset *set, int64_t count);
// `name` is "train" or "t10k", as the files in `folder` begin.
bool dataset_read(dataset *set, const char *folder, const char *name);

void dataset_free(dataset *set);

void dataset_shuffle(dataset *set, uint64_t *seed);

// Fills `batch` from picture `first` on, going round at the end.
void dataset_take(dataset *batch, const dataset *set, ptrdiff_t first);

#endif
