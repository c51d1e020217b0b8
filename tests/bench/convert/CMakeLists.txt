set(SHAPEC_BENCH_SEED 3 CACHE STRING "Draws the second set of the conversion benchmark")
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(Threads REQUIRED)
if(NOT SHAPEC_DNNL_LIBRARY)
  message(FATAL_ERROR "The conversion benchmark needs oneDNN (Debian: libdnnl-dev)")
endif()

set(here ${CMAKE_CURRENT_BINARY_DIR})
add_custom_command(OUTPUT cases.shape cases_list.inc cases_loops.inc cases_eigen.inc
  COMMAND ${SHAPEC_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/generate.py ${SHAPEC_BENCH_SEED} ${here}
  DEPENDS generate.py cases.py VERBATIM)
add_custom_target(bench_convert_cases DEPENDS cases.shape)
shapec_generate(bench_convert_shapes ${here}/cases.shape BASE_DIR ${here})
add_dependencies(bench_convert_shapes bench_convert_cases)
target_include_directories(bench_convert_shapes INTERFACE ${here})

add_executable(bench_convert_program EXCLUDE_FROM_ALL main.c)
target_link_libraries(bench_convert_program PRIVATE bench_convert_shapes convert_onednn Threads::Threads m)
target_compile_definitions(bench_convert_program PRIVATE _XOPEN_SOURCE=700)

# add_contender(<name> <source> <flag>...)
function(add_contender name source)
  add_library(bench_convert_${name} OBJECT EXCLUDE_FROM_ALL ${source})
  target_compile_options(bench_convert_${name} PRIVATE ${ARGN})
  target_link_libraries(bench_convert_${name} PRIVATE bench_convert_shapes)
  target_link_libraries(bench_convert_program PRIVATE bench_convert_${name})
endfunction()

add_contender(native generated.c -O2 -march=native -DBENCH_TABLE=bench_native)
add_contender(baseline generated.c -O2 -DBENCH_TABLE=bench_baseline)
add_contender(parts generated.c -O2 -march=native)
add_contender(loops loops.c -O3 -march=native -fno-trapping-math)
# gcc 12 warns falsely inside its own AVX-512 header, which Eigen includes.
add_contender(eigen eigen.cpp -O3 -march=native -w)
target_compile_features(bench_convert_eigen PRIVATE cxx_std_17)
target_link_libraries(bench_convert_eigen PRIVATE Eigen3::Eigen)

add_custom_target(bench_convert
  COMMAND ${CMAKE_COMMAND} -E env OMP_NUM_THREADS=1 $<TARGET_FILE:bench_convert_program> results.tsv
  COMMAND ${SHAPEC_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/report.py results.tsv ${CMAKE_C_COMPILER}
          "$<TARGET_PROPERTY:bench_convert_native,INCLUDE_DIRECTORIES>"
  COMMAND_EXPAND_LISTS USES_TERMINAL VERBATIM)
