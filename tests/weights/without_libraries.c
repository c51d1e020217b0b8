// The readers as they are built when jansson and nanopb are missing.
#include "support/unit.h"
#include "weights/format.h"

#include <string.h>

static void assert_names(const char *path, const char *library) {
  static const unsigned char bytes[] = "\2\0\0\0\0\0\0\0{}";
  weight_file file;
  assert_false(weight_file_parse(&file, path, (span){bytes, sizeof bytes - 1}));
  assert_non_null(strstr(file.error, library));
  weight_file_close(&file);
}

static void the_error_names_the_missing_library(void **state) {
  (void)state;
  assert_names("m.safetensors", "jansson");
  assert_names("m.onnx", "nanopb");
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(the_error_names_the_missing_library)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
