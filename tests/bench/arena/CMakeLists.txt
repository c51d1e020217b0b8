add_executable(arena_benchmark EXCLUDE_FROM_ALL benchmark.c)
target_link_libraries(arena_benchmark PRIVATE arena_problems)

set(problems)
if(SHAPEC_TEST_DATA)
  file(GLOB_RECURSE problems CONFIGURE_DEPENDS ${SHAPEC_TEST_DATA}/*.arena.json)
endif()
add_custom_target(bench_arena
  COMMAND arena_benchmark ${problems}
  COMMAND ${SHAPEC_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/whole_run.py $<TARGET_FILE:shapec>
  USES_TERMINAL VERBATIM)
