cmake_minimum_required(VERSION 3.21)
project(tinyml C)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE MinSizeRel CACHE STRING "The kind of build" FORCE)
endif()
if(NOT TARGET shapec::shapec)
  find_package(shapec REQUIRED)
endif()

shapec_generate(tiny_shapes tiny.shape)
add_library(tiny_kernels STATIC activations.c arithmetic.c hard_swish.c layers.c pools.c
  quantize.c reductions.c resize.c softmax.c)
target_link_libraries(tiny_kernels PUBLIC tiny_shapes $<$<NOT:$<BOOL:${MSVC}>>:m>)

set(TINYML_MODEL "" CACHE FILEPATH "An int8 .tflite file with one input and one output")
if(NOT TINYML_MODEL)
  message(STATUS "tinyml: set TINYML_MODEL to an int8 .tflite file to build the program")
  return()
endif()

shapec_import(tinyml_network MODEL ${TINYML_MODEL} KERNELS tiny.shape PREFIX net)
add_executable(tinyml main.c)
target_link_libraries(tinyml PRIVATE tinyml_network tiny_kernels)
if(TINYML_MEMORY_MAP)
  target_link_options(tinyml PRIVATE -T${TINYML_MEMORY_MAP})
endif()
