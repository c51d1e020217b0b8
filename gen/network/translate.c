#include "network/translate.h"

#include "weights/format.h"

#include <string.h>

network *net_translate(weight_file *file) {
  if (!file->graph) {
    format_fail(file, "it holds only weights; kernels need a graph, as ONNX and TFLite files have");
    return NULL;
  }
  if (strcmp(file->format, "ONNX") == 0) return net_from_onnx(file->graph);
  return net_from_tflite(file->graph);
}
