cmake_minimum_required(VERSION 3.21)
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  set(CMAKE_TOOLCHAIN_FILE ${CMAKE_SOURCE_DIR}/cortex-m0.cmake CACHE FILEPATH "The cross compiler")
  set(CMAKE_BUILD_TYPE MinSizeRel CACHE STRING "The kind of build")
endif()
project(firmware C)

if(NOT TARGET shapec::shapec)
  find_package(shapec REQUIRED)
endif()

shapec_generate(firmware_shapes lines.shape)
add_library(firmware_code OBJECT main.c network.c board.c)
target_link_libraries(firmware_code PUBLIC firmware_shapes)
if(NOT CMAKE_CROSSCOMPILING)
  return() # within shapec's own build, the C is only compiled
endif()

find_package(Python3 REQUIRED)
set(weights filters.npy dense.npy)
list(TRANSFORM weights PREPEND ${CMAKE_CURRENT_BINARY_DIR}/)
add_custom_command(OUTPUT ${weights}
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/make_weights.py
  DEPENDS make_weights.py VERBATIM)
shapec_pack(firmware_weights SHAPE lines.shape MODEL weights WEIGHTS ${weights})

enable_language(ASM)
set(memory_map ${CMAKE_CURRENT_SOURCE_DIR}/board.ld)
add_executable(firmware start.S)
target_link_libraries(firmware PRIVATE firmware_code firmware_weights)
target_link_options(firmware PRIVATE -nostartfiles -T${memory_map} LINKER:--gc-sections)
set_target_properties(firmware PROPERTIES LINK_DEPENDS ${memory_map})

add_custom_target(run USES_TERMINAL
  COMMAND qemu-system-arm -M microbit -display none -semihosting -kernel $<TARGET_FILE:firmware>)
