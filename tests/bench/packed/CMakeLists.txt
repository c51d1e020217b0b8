# ggml is an optional peer. It comes with conda-forge's llama.cpp, and is found in the active conda
# environment or at the path in the environment variable SHAPEC_GGML_LIBRARY.
find_library(SHAPEC_GGML_LIBRARY ggml-base HINTS $ENV{CONDA_PREFIX}/lib)
set(ggml $ENV{SHAPEC_GGML_LIBRARY})
if(NOT ggml AND SHAPEC_GGML_LIBRARY)
  set(ggml ${SHAPEC_GGML_LIBRARY})
endif()

shapec_generate(bench_packed_shapes products.shape rows.shape)

foreach(topic products rows)
  add_executable(bench_packed_${topic} EXCLUDE_FROM_ALL time_${topic}.c)
  target_include_directories(bench_packed_${topic} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_definitions(bench_packed_${topic} PRIVATE _POSIX_C_SOURCE=200809L NDEBUG)
  target_compile_options(bench_packed_${topic} PRIVATE -O2)
  target_link_libraries(bench_packed_${topic} PRIVATE bench_packed_shapes ${CMAKE_DL_LIBS})
endforeach()

# Loops are aligned, since where one happens to lie would change its time by more than the target.
function(add_products name)
  add_library(bench_packed_${name} OBJECT EXCLUDE_FROM_ALL products.c)
  target_compile_definitions(bench_packed_${name} PRIVATE PRODUCT_TABLE=products_${name} NDEBUG)
  target_compile_options(bench_packed_${name} PRIVATE ${ARGN} -falign-loops=64)
  target_link_libraries(bench_packed_${name} PRIVATE bench_packed_shapes)
  target_link_libraries(bench_packed_products PRIVATE bench_packed_${name})
endfunction()
add_products(plain -O2)
add_products(native -O3 -march=native)

add_custom_target(bench_packed
  COMMAND bench_packed_products
  COMMAND bench_packed_rows ${ggml}
  USES_TERMINAL VERBATIM)
