#include "suite.h"

#include <stdio.h>

jmp_buf failure_return;
char failure_text[100];

void failure_jump(const char *tensor, const char *axis, ptrdiff_t index, ptrdiff_t extent) {
  snprintf(failure_text, sizeof failure_text, "%s %s %td %td", tensor, axis, index, extent);
  longjmp(failure_return, 1);
}
