add_executable(bench_small_copies small_copies.c)
target_include_directories(bench_small_copies PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(bench_small_copies PRIVATE _POSIX_C_SOURCE=200809L)
target_compile_options(bench_small_copies PRIVATE -O2)
target_link_libraries(bench_small_copies PRIVATE shapec::runtime)

add_custom_target(bench_overhead
  COMMAND bench_small_copies
  COMMAND ${SHAPEC_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/twins.py $<TARGET_FILE:shapec::shapec>
    $<TARGET_FILE:shapec::runtime> ${PROJECT_SOURCE_DIR}/runtime/include
    ${CMAKE_CURRENT_BINARY_DIR}/twins
  DEPENDS shapec::shapec shapec::runtime
  USES_TERMINAL VERBATIM)
