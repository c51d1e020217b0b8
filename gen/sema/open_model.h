// Models and blobs in which something is given at run time.
#ifndef SHAPEC_SEMA_OPEN_MODEL_H
#define SHAPEC_SEMA_OPEN_MODEL_H

#include "sema/checker.h"

// Notes what the members leave open. False if they leave nothing, so that the model is a fixed one.
bool open_model_detect(type *model);

// In place of giving the members offsets. `model->align` is the least alignment of a member.
bool open_model_arrange(checker *c, type *model);

#endif
