add_library(shapec_weights STATIC
  axes.c
  checkpoint.c
  data.c
  format.c
  npy.c
  reader.c
  set.c
  tflite/extents.c
  tflite/flatbuffer.c
  tflite/flexbuffer.c
  tflite/integers.c
  tflite/model.c
  tflite/nodes.c
  tflite/operators.c
  tflite/options.c
  tflite/tensors.c
)
target_link_libraries(shapec_weights PUBLIC shapec_support shapec::weights)

find_path(SHAPEC_NANOPB_DIR pb_decode.h PATH_SUFFIXES nanopb)
find_library(SHAPEC_NANOPB_LIBRARY protobuf-nanopb)
if(SHAPEC_NANOPB_DIR AND SHAPEC_NANOPB_LIBRARY)
  add_subdirectory(onnx)
  target_include_directories(shapec_weights SYSTEM PRIVATE ${SHAPEC_NANOPB_DIR})
  target_link_libraries(shapec_weights PRIVATE ${SHAPEC_NANOPB_LIBRARY})
  target_compile_definitions(shapec_weights PRIVATE SHAPEC_HAVE_NANOPB)
else()
  message(STATUS "shapec: nanopb was not found: building without ONNX")
endif()
