#define _POSIX_C_SOURCE 200809L
#include "report.h"

static void *memory;

bool cursor_next(cursor *index, const shape_layout *layout) {
  if (!index->started) {
    index->started = true;
    return shape_layout_span(layout) > 0;
  }
  for (int axis = layout->rank - 1; axis >= 0; axis--) {
    if (++index->at[axis] < layout->extent[axis]) return true;
    index->at[axis] = 0;
  }
  return false;
}

void *report_start(int number, size_t bytes, size_t align) {
  REPORT_THAT(posix_memalign(&memory, align < 16 ? 16 : align, bytes ? bytes : 1) == 0);
  printf("case %d bytes %zu\n", number, bytes);
  return memory;
}

void report_element(const void *element, size_t size) {
  printf(" %td", ((const char *)element - (const char *)memory) / (ptrdiff_t)size);
}

void report_tensor(shape_tensor tensor) {
  printf("\n");
  for (int axis = 0; axis < tensor.layout.rank; axis++)
    printf(" %lld", (long long)tensor.layout.extent[axis]);
  printf("\n");
  for (cursor index = {{0}, false}; cursor_next(&index, &tensor.layout);) {
    int64_t indices[SHAPE_MAX_RANK];
    const void *element = NULL;
    for (int axis = 0; axis < SHAPE_MAX_RANK; axis++) indices[axis] = index.at[axis];
    REPORT_THAT(shape_tensor_at_const(&tensor, indices, &element) == SHAPE_OK);
    report_element(element, (size_t)shape_dtype_bytes(tensor.dtype));
  }
}

void report_finish(void) {
  printf("\n");
  free(memory);
}
