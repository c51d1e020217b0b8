# The readers of ONNX and TFLite fill a graph, which in turn reads weights, so they are one library.
target_sources(shapec_weights PRIVATE
  constant.c
  graph.c
  infer.c
  onnx/type.c
)
