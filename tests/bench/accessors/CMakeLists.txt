find_path(SHAPEC_EIGEN_DIR Eigen/Core PATH_SUFFIXES eigen3 REQUIRED)

add_custom_target(bench_accessors
  COMMAND ${SHAPEC_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/run.py
    $<TARGET_FILE:shapec::shapec> $<TARGET_FILE:shapec::runtime> ${SHAPEC_EIGEN_DIR}
  USES_TERMINAL VERBATIM)

# run.py compiles the sources itself, with several compilers. These targets are for the linters.
shapec_generate(bench_accessors_shapes fixed.shape twin.shape)

add_library(bench_accessors_sources OBJECT EXCLUDE_FROM_ALL
  accessors.c plain.c twin.c twin_plain.c eigen.cpp)
target_link_libraries(bench_accessors_sources PRIVATE bench_accessors_shapes)
target_include_directories(bench_accessors_sources SYSTEM PRIVATE ${SHAPEC_EIGEN_DIR})
set_target_properties(bench_accessors_sources PROPERTIES CXX_STANDARD 17)

add_library(bench_accessors_mdspan OBJECT EXCLUDE_FROM_ALL mdspan.cpp twin.cpp)
target_link_libraries(bench_accessors_mdspan PRIVATE bench_accessors_shapes)
target_compile_options(bench_accessors_mdspan PRIVATE -std=c++23 -stdlib=libc++)
set_target_properties(bench_accessors_mdspan PROPERTIES
  CXX_COMPILER_LAUNCHER ${CMAKE_CURRENT_SOURCE_DIR}/use-clang.sh)
