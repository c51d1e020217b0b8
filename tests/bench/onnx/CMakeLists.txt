add_custom_target(bench_onnx
  COMMAND ${SHAPEC_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/run.py $<TARGET_FILE:shapec::shapec>
    "${SHAPEC_TEST_DATA}"
  USES_TERMINAL VERBATIM)
