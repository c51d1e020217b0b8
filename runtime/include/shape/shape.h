// The shapec runtime. Generated headers include this file, and so may programs.
//
// What lies under shape/detail/ serves generated code and the compiler, and may change in any
// release.
#ifndef SHAPE_SHAPE_H
#define SHAPE_SHAPE_H

#include <shape/blob.h>
#include <shape/detail/generated.h>
#include <shape/detail/image.h>
#include <shape/detail/lend.h>
#include <shape/dims.h>
#include <shape/dtype.h>
#include <shape/image.h>
#include <shape/inspect.h>
#include <shape/iterator.h>
#include <shape/layout.h>
#include <shape/packed.h>
#include <shape/status.h>
#include <shape/tensor.h>
#include <shape/view.h>

#endif
