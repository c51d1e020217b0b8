add_custom_target(bench_tinyml
  COMMAND ${SHAPEC_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/run.py $<TARGET_FILE:shapec> ${SHAPEC_TEST_DATA}
  USES_TERMINAL VERBATIM)

# run.py compiles board.c for the board. This build of it is for the linters.
add_library(bench_tinyml_board OBJECT EXCLUDE_FROM_ALL board.c)
target_link_libraries(bench_tinyml_board PRIVATE tinyml_sample)
