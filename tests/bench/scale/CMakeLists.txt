add_custom_target(bench_scale
  COMMAND ${SHAPEC_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/run.py $<TARGET_FILE:shapec::shapec>
  USES_TERMINAL VERBATIM)
