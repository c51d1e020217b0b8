find_path(SHAPEC_EIGEN_DIR Eigen/Core PATH_SUFFIXES eigen3 REQUIRED)

add_custom_target(bench_accessors
  COMMAND ${SHAPEC_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/run.py
    $<TARGET_FILE:shapec::shapec> $<TARGET_FILE:shapec::runtime> ${SHAPEC_EIGEN_DIR}
  USES_TERMINAL VERBATIM)

# run.py compiles these with several compilers. This target is never built: it tells editors and
# linters how to read them.
shapec_generate(bench_accessors_shapes fixed.shape twin.shape)
add_library(bench_accessors_sources OBJECT EXCLUDE_FROM_ALL
  accessors.c plain.c twin.c eigen.cpp mdspan.cpp twin.cpp)
target_link_libraries(bench_accessors_sources PRIVATE bench_accessors_shapes)
target_include_directories(bench_accessors_sources SYSTEM PRIVATE ${SHAPEC_EIGEN_DIR})
set_source_files_properties(eigen.cpp PROPERTIES COMPILE_OPTIONS -std=c++17)
set_source_files_properties(mdspan.cpp twin.cpp PROPERTIES
  COMPILE_OPTIONS "-std=c++23;-stdlib=libc++")
