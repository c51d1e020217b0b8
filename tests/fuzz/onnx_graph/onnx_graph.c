// Fuzzes what follows the reading of an ONNX model: its rules, its folds, and its translation into
// operators. Every constant of a modest size is worked out, as pack would.
#include "graph/constant.h"
#include "graph/infer.h"
#include "network/translate.h"
#include "weights/format.h"

#include <stdlib.h>
#include <string.h>

// Far below the real allowance, so that the fuzzer spends its time on many inputs.
#define ALLOWANCE (1 << 20)

static void forget_failure(weight_file *file) {
  if (!file->error || strchr(file->error, '\n')) abort();
  file->error = NULL;
}

// A sanitizer sees both ends of the elements being read.
static void open_constants(model_graph *graph) {
  constant_share_allowance(graph, ALLOWANCE);
  for (size_t i = 0; i < graph->values.count; i++) {
    const graph_value *value = graph->values.items[i];
    constant_data data;
    if (!constant_is_known(value)) continue;
    if (!constant_open(&data, graph, value)) {
      forget_failure(graph->file);
      continue;
    }
    const volatile unsigned char *bytes = data.elements;
    int64_t size = form_bytes(&value->form);
    if (size) (void)(bytes[0] + bytes[size - 1]);
    constant_close(&data);
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  weight_file file;
  if (weight_file_parse(&file, "m.onnx", (span){bytes, size}) && strcmp(file.format, "ONNX") == 0 &&
      graph_infer(file.graph, NULL, 0)) {
    if (!net_from_onnx(file.graph)) forget_failure(&file);
    open_constants(file.graph);
  }
  weight_file_close(&file);
  return 0;
}
