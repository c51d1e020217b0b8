add_executable(bench_runtime_iterator iterator.c)
target_include_directories(bench_runtime_iterator PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(bench_runtime_iterator PRIVATE _POSIX_C_SOURCE=200809L)
target_compile_options(bench_runtime_iterator PRIVATE -O2)
target_link_libraries(bench_runtime_iterator PRIVATE shapec::runtime)

add_custom_target(bench_runtime
  COMMAND bench_runtime_iterator
  COMMAND ${SHAPEC_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/size.py ${PROJECT_SOURCE_DIR}/runtime
  USES_TERMINAL VERBATIM)
