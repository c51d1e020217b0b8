# run.py compiles these with each compiler; the target gives them a compile command.
shapec_generate(bench_steps_shapes net.shape)
add_executable(steps_benchmark EXCLUDE_FROM_ALL by_hand.c kernels.c main.c)
target_include_directories(steps_benchmark PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(steps_benchmark PRIVATE _POSIX_C_SOURCE=200809L)
target_link_libraries(steps_benchmark PRIVATE bench_steps_shapes)

add_custom_target(bench_steps
  COMMAND ${SHAPEC_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/run.py $<TARGET_FILE:shapec>
  USES_TERMINAL VERBATIM)
