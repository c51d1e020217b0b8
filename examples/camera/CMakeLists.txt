cmake_minimum_required(VERSION 3.21)
project(camera C)

if(NOT TARGET shapec::shapec)
  find_package(shapec REQUIRED)
endif()

shapec_generate(camera_shapes camera.shape)
add_executable(camera main.c)
target_link_libraries(camera PRIVATE camera_shapes)

shapec_generate(detector_shapes detector.shape)
add_executable(letterbox letterbox.c)
target_link_libraries(letterbox PRIVATE detector_shapes)
