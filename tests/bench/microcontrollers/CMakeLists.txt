add_custom_target(bench_microcontrollers
  COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support
    ${SHAPEC_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/count.py $<TARGET_FILE:shapec::shapec>
    ${PROJECT_SOURCE_DIR}/runtime/include ${CMAKE_CURRENT_BINARY_DIR}/programs
  DEPENDS shapec::shapec
  USES_TERMINAL VERBATIM)
