cmake_minimum_required(VERSION 3.21)
project(shapec VERSION 0.1.0 DESCRIPTION "A shape compiler for C" LANGUAGES C)

option(SHAPEC_BUILD_TESTS "Build shapec's tests" ${PROJECT_IS_TOP_LEVEL})
option(SHAPEC_BUILD_EXAMPLES "Build shapec's examples" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
if(PROJECT_IS_TOP_LEVEL AND CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
  add_compile_options(-Wall -Wextra -Wpedantic -Wconversion)
endif()

add_subdirectory(runtime)
add_subdirectory(grammar)
add_subdirectory(gen)
include(cmake/shapec-generate.cmake)

enable_testing()
if(SHAPEC_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(SHAPEC_BUILD_TESTS)
  add_subdirectory(tests)
endif()
