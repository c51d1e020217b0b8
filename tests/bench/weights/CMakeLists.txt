add_custom_target(bench_weights
  COMMAND ${SHAPEC_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/run.py $<TARGET_FILE:shapec>
    ${CMAKE_C_COMPILER} ${PROJECT_SOURCE_DIR} $<TARGET_FILE:shapec_runtime>
  USES_TERMINAL VERBATIM)
add_dependencies(bench_weights shapec shapec_runtime)
