shapec_generate(bench_checkpoints_shapes ${PROJECT_SOURCE_DIR}/examples/gguf/gguf.shape)
add_executable(bench_checkpoints_open open.c)
target_include_directories(bench_checkpoints_open PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(bench_checkpoints_open PRIVATE _POSIX_C_SOURCE=200809L)
target_link_libraries(bench_checkpoints_open PRIVATE bench_checkpoints_shapes shapec::weights)
target_link_options(bench_checkpoints_open PRIVATE LINKER:--wrap=malloc,--wrap=calloc)

add_custom_target(bench_checkpoints
  COMMAND ${SHAPEC_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/run.py
    $<TARGET_FILE:bench_checkpoints_open>
  USES_TERMINAL VERBATIM)
add_dependencies(bench_checkpoints bench_checkpoints_open)
