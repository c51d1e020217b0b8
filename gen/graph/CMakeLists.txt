# The readers of ONNX and TFLite fill a graph, which in turn reads weights, so they are one library.
target_sources(shapec_weights PRIVATE
  constant.c
  graph.c
  infer.c
  onnx/call.c
  onnx/fold_arithmetic.c
  onnx/fold_indexing.c
  onnx/fold_moves.c
  onnx/fold_numbers.c
  onnx/geometry.c
  onnx/infer.c
  onnx/operators.c
  onnx/rules_classic.c
  onnx/rules_elements.c
  onnx/rules_moves.c
  onnx/rules_products.c
  onnx/rules_sources.c
  onnx/rules_windows.c
  onnx/type.c
)
if(UNIX)
  target_link_libraries(shapec_weights PUBLIC m)
endif()
