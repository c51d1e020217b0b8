set(SHAPEC_BENCH_SEED 3 CACHE STRING "Draws the second sets of the conversion benchmark")
set(SHAPEC_BENCH_CASES "" CACHE STRING "A regular expression: only these conversions are timed")
set(SHAPEC_BENCH_PEERS "" CACHE PATH "A prefix with newer OpenCV, libxsmm and oneDNN to time too")
set(SHAPEC_BENCH_EARLIER "" CACHE PATH "An earlier release to time too, built in its folder build/")

set(here ${CMAKE_CURRENT_BINARY_DIR})
set(python ${SHAPEC_PYTHON} -B)
add_custom_command(
  OUTPUT cases.shape cases_calls.inc cases_tensors.inc cases_loops.inc cases_list.inc
         earlier/cases.shape earlier/cases_calls.inc
  COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/generate.py ${SHAPEC_BENCH_SEED} ${here}
          "${SHAPEC_BENCH_CASES}"
  DEPENDS generate.py case.py jobs.py layouts.py VERBATIM)
add_custom_target(bench_convert_cases DEPENDS cases.shape)
shapec_generate(bench_convert_shapes ${here}/cases.shape BASE_DIR ${here})
add_dependencies(bench_convert_shapes bench_convert_cases)
target_include_directories(bench_convert_shapes INTERFACE ${here})

# add_contender(<name> <source> <flag>...) adds objects that every program of the benchmark links.
set(contenders)
macro(add_contender name source)
  add_library(bench_convert_${name} OBJECT EXCLUDE_FROM_ALL ${source})
  target_compile_options(bench_convert_${name} PRIVATE ${ARGN})
  list(APPEND contenders bench_convert_${name})
endmacro()

add_contender(plain generated.c -O2 -DBENCH_TABLE=bench_plain -DBENCH_LIMITS_PATH)
add_contender(native generated.c -O2 -march=native -DBENCH_TABLE=bench_native)
add_contender(loops loops.c -O3 -march=native -fno-trapping-math -ffp-contract=fast)
add_contender(tensors tensors.c)
foreach(contender IN LISTS contenders)
  target_link_libraries(${contender} PRIVATE bench_convert_shapes)
endforeach()

if(SHAPEC_BENCH_EARLIER)
  add_custom_command(OUTPUT earlier/cases.shape.h
    COMMAND ${SHAPEC_BENCH_EARLIER}/build/gen/shapec earlier/cases.shape -o earlier/cases.shape.h
    DEPENDS earlier/cases.shape VERBATIM)
  add_custom_target(bench_convert_earlier DEPENDS earlier/cases.shape.h)
  add_dependencies(bench_convert_earlier bench_convert_cases)
  set(earlier -O2 -I${here}/earlier -I${SHAPEC_BENCH_EARLIER}/runtime/include)
  add_contender(earlier_plain generated.c ${earlier} -DBENCH_TABLE=bench_earlier_plain)
  add_contender(earlier_native generated.c ${earlier} -march=native
                -DBENCH_TABLE=bench_earlier_native)
  add_dependencies(bench_convert_earlier_plain bench_convert_earlier)
  add_dependencies(bench_convert_earlier_native bench_convert_earlier)
endif()

# add_program(<name> <prefix>) takes the peers that the prefix has from there.
function(add_program name prefix)
  add_executable(${name} EXCLUDE_FROM_ALL main.cpp peer_opencv.cpp peer_swresample.cpp
    peer_tensors.cpp peer_yuv.cpp ${PROJECT_SOURCE_DIR}/tests/convert/onednn.c)
  target_compile_features(${name} PRIVATE cxx_std_17)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_include_directories(${name} SYSTEM PRIVATE ${prefix}/include/opencv4 ${prefix}/include)
  target_link_directories(${name} PRIVATE ${prefix}/lib)
  target_link_libraries(${name} PRIVATE bench_convert_shapes ${contenders} opencv_core opencv_dnn
    opencv_imgproc xsmm dnnl yuv XNNPACK swresample avutil ${ARGN})
  if(SHAPEC_BENCH_EARLIER)
    target_compile_definitions(${name} PRIVATE BENCH_HAS_EARLIER)
  endif()
endfunction()

set(run ${CMAKE_COMMAND} -E env OMP_NUM_THREADS=1)
set(report ${python} ${CMAKE_CURRENT_SOURCE_DIR}/report.py)
add_program(bench_convert_program /usr xsmmnoblas)
set(commands COMMAND ${run} $<TARGET_FILE:bench_convert_program> results.tsv
             COMMAND ${report} results.tsv)

if(SHAPEC_BENCH_PEERS)
  # They may bring a newer C++ library, which only the loader finds.
  add_program(bench_convert_newest ${SHAPEC_BENCH_PEERS})
  target_link_options(bench_convert_newest PRIVATE LINKER:--allow-shlib-undefined)
  # They may even need a newer C library, which conda-forge has as a sysroot.
  set(libc ${SHAPEC_BENCH_PEERS}/x86_64-conda-linux-gnu/sysroot/lib64)
  set(loader)
  if(EXISTS ${libc}/ld-linux-x86-64.so.2)
    set(loader ${libc}/ld-linux-x86-64.so.2 --library-path
        ${libc}:${SHAPEC_BENCH_PEERS}/lib:/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE})
  endif()
  list(APPEND commands COMMAND ${run} ${loader} $<TARGET_FILE:bench_convert_newest> newest.tsv
                       COMMAND ${report} newest.tsv --newest)
endif()

add_custom_target(bench_convert ${commands}
  COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/cost.py ${CMAKE_C_COMPILER}
          "$<TARGET_PROPERTY:bench_convert_plain,INCLUDE_DIRECTORIES>"
  COMMAND_EXPAND_LISTS USES_TERMINAL VERBATIM)
