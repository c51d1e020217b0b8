cmake_minimum_required(VERSION 3.21)
project(gguf C)

if(NOT TARGET shapec::shapec)
  find_package(shapec REQUIRED)
endif()

set(GGUF_SIZES "" CACHE STRING "NAME=VALUE for each size of gguf.shape that is to be fixed")

shapec_generate(gguf_shapes gguf.shape DEFINES ${GGUF_SIZES})
add_executable(gguf
  main.c
  checkpoint.c
  model.c
  tokenizer.c
  transformer.c
  vocabulary.c
  words.c
  ../llama/pairs.c
)
target_link_libraries(gguf PRIVATE gguf_shapes shapec::weights $<$<NOT:$<BOOL:${MSVC}>>:m>)
