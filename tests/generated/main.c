#include "suite.h"

int main(void) {
  int failed = run_tensor_tests() + run_view_tests() + run_handle_tests() + run_blob_tests() +
               run_case_tests();
  return failed != 0;
}
