// Fuzzes the import for kernels, with TFLite and ONNX models. Whatever becomes a network must fit
// the kernels that are listed for it, the file that is written for those must pass the compiler's
// checks, and `pack` must find each of its weights.
#include "import/kernels.h"
#include "network/translate.h"
#include "sema/leaves.h"
#include "source.h"
#include "weights/format.h"

#include <shape/detail/algebra.h>

#include <stdlib.h>
#include <string.h>

#define IMPORT_LINE "import \"kernels.shape\";"
#define MOST_FETCHED_BYTES 65536

static const program *check(pool *memory, const char *shapes) {
  const char *problem = NULL;
  const source *input = source_from_bytes(memory, "net.shape", shapes, strlen(shapes), &problem);
  diagnostics report = diagnostics_for_terminal();
  const program *file = input ? program_check(memory, input, &(program_options){0}, &report) : NULL;
  if (!file) abort();
  return file;
}

// The imported file, with the kernels in the place of its `import`. NULL if the model is refused.
static const program *import_model(weight_file *file) {
  if (!file->graph || !graph_infer(file->graph, NULL, 0)) return NULL;
  network *net = net_translate(file);
  const char *kernels = net ? import_list_kernels(net, "net.shape") : NULL;
  if (!kernels) return NULL;
  kernel_import request = {check(&file->memory, kernels), "kernels.shape",
                           .output_path = "net.shape"};
  diagnostics report = diagnostics_for_terminal();
  const char *shapes = import_for_kernels(net, &request, &report);
  if (report.errors) abort();
  if (!shapes) return NULL;
  const char *rest = strstr(shapes, "\n" IMPORT_LINE) + strlen("\n" IMPORT_LINE);
  return check(&file->memory, pool_format(&file->memory, "%s%s", kernels, rest));
}

// Working a constant out may still fail, as it does where its data is in a file that is missing.
static bool fetch(const leaf *wanted, void *context) {
  weight_file *file = context;
  const weight *item = weight_file_find(file, wanted->key);
  const shape_layout *layout = &wanted->tensor->layout;
  if (!item || item->form.rank != layout->rank ||
      memcmp(item->form.extent, layout->extent, (size_t)layout->rank * sizeof(int64_t)) != 0)
    abort();
  weight_data data;
  if (item->bytes > MOST_FETCHED_BYTES || item->source->external) return true;
  if (!weight_data_open(&data, file, item, true)) return false;
  const volatile unsigned char *bytes = data.tensor.data;
  if (item->bytes) (void)(bytes[0] + bytes[item->bytes - 1]);
  weight_data_close(&data);
  return true;
}

static void pack(const program *shapes, const char *name, span bytes) {
  const type *model = program_find(shapes, "weights")->type;
  weight_file file;
  diagnostics report = diagnostics_for_terminal();
  if (!weight_file_parse(&file, name, bytes)) abort();
  if (import_offer_fields(&file, shapes, model, &report)) leaves_walk(model, fetch, &file);
  if (report.errors) abort();
  weight_file_close(&file);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  bool is_tflite = size >= 8 && memcmp(bytes + 4, "TFL3", 4) == 0;
  const char *name = is_tflite ? "m.tflite" : "m.onnx";
  weight_file file;
  if (weight_file_parse(&file, name, (span){bytes, size})) {
    const program *shapes = import_model(&file);
    if (shapes) pack(shapes, name, (span){bytes, size});
    if (!shapes && file.graph && (!file.error || strchr(file.error, '\n'))) abort();
  }
  weight_file_close(&file);
  return 0;
}
