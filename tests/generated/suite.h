// What the tests of the generated API share. It comes before any generated header.
#ifndef SHAPEC_TESTS_GENERATED_SUITE_H
#define SHAPEC_TESTS_GENERATED_SUITE_H

#include "support/unit.h"

#define SHAPE_CHECKS 1
#define SHAPE_CHECK_FAILED(tensor, axis, index, extent) failure_jump(tensor, axis, index, extent)

extern jmp_buf failure_return;
extern char failure_text[100];
_Noreturn void failure_jump(const char *tensor, const char *axis, ptrdiff_t index,
                            ptrdiff_t extent);

// `expected` is the failed check's four arguments, with spaces between them.
#define ASSERT_CHECK_FAILS(call, expected)                                                         \
  do {                                                                                             \
    failure_text[0] = '\0';                                                                        \
    if (setjmp(failure_return) == 0) (void)(call);                                                 \
    assert_string_equal(failure_text, expected);                                                   \
  } while (0)

int run_tensor_tests(void);
int run_view_tests(void);
int run_handle_tests(void);
int run_blob_tests(void);
int run_case_tests(void);

#include "api.shape.h"

#endif
