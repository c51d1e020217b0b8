// Fuzzes the reader that FUZZ_FILE_NAME's extension chooses. Whatever it accepts is fetched as pack
// fetches it and imported, and what import writes must pass the compiler's checks.
#include "graph/infer.h"
#include "import/import.h"
#include "sema/program.h"
#include "source.h"
#include "weights/format.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// A sanitizer sees both ends of the data being read.
static void fetch(weight_file *file, const weight *item) {
  weight_data data;
  if (item->source->external || !weight_data_open(&data, file, item, true)) return;
  int64_t size = shape_dtype_bytes(item->form.dtype);
  if (shape_layout_span(&data.tensor.layout) * size != item->bytes) abort();
  if ((uintptr_t)data.tensor.data % (uintptr_t)size) abort();
  const volatile unsigned char *bytes = data.tensor.data;
  if (item->bytes) (void)(bytes[0] + bytes[item->bytes - 1]);
  weight_data_close(&data);
}

static void import_and_check(weight_file *file) {
  if (file->graph && !graph_infer(file->graph, NULL, 0)) return;
  const char *shape = import_text(file, "net.shape"), *problem = NULL;
  if (!shape) return;
  const source *input =
      source_from_bytes(&file->memory, "net.shape", shape, strlen(shape), &problem);
  diagnostics report = diagnostics_for_terminal();
  if (!input || !program_check(&file->memory, input, &(program_options){0}, &report)) abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  weight_file file;
  if (weight_file_parse(&file, FUZZ_FILE_NAME, (span){bytes, size})) {
    for (size_t i = 0; i < file.weights.count; i++) fetch(&file, file.weights.items[i]);
    import_and_check(&file);
  } else if (!file.error || strchr(file.error, '\n')) {
    abort();
  }
  weight_file_close(&file);
  return 0;
}
