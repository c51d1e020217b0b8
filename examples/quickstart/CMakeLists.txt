cmake_minimum_required(VERSION 3.21)
project(quickstart C)

if(NOT TARGET shapec::shapec)
  find_package(shapec REQUIRED)
endif()

shapec_generate(quickstart_shapes net.shape)
add_executable(quickstart main.c)
target_link_libraries(quickstart PRIVATE quickstart_shapes)
