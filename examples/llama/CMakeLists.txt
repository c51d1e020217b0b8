cmake_minimum_required(VERSION 3.21)
project(llama C)

if(NOT TARGET shapec::shapec)
  find_package(shapec REQUIRED)
endif()

set(LLAMA_SIZES "" CACHE STRING "NAME=VALUE for each size that differs from llama.shape's")

shapec_generate(llama_shapes llama.shape DEFINES ${LLAMA_SIZES})
add_executable(llama main.c files.c pairs.c tokenizer.c transformer.c)
target_link_libraries(llama PRIVATE llama_shapes m)
