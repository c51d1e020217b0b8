add_library(shapec_network STATIC
  along_axes.c
  elementwise.c
  field.c
  generic.c
  layers.c
  moves.c
  network.c
  onnx/constants.c
  onnx/elements.c
  onnx/layers.c
  onnx/moves.c
  onnx/operands.c
  onnx/recurrent.c
  onnx/resize.c
  onnx/rows.c
  onnx/translate.c
  quantisation.c
  tensor.c
  tflite/arithmetic.c
  tflite/moves.c
  tflite/stateful.c
  tflite/translate.c
  translate.c
  windows.c
)
target_link_libraries(shapec_network PUBLIC shapec_weights)
if(UNIX)
  target_link_libraries(shapec_network PRIVATE m)
endif()
