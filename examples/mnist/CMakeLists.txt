cmake_minimum_required(VERSION 3.21)
project(mnist C)

if(NOT TARGET shapec::shapec)
  find_package(shapec REQUIRED)
endif()

set(MNIST_MODEL "" CACHE FILEPATH "mnist-8.onnx, from the ONNX model zoo")
if(NOT MNIST_MODEL AND SHAPEC_TEST_DATA)
  set(MNIST_MODEL ${SHAPEC_TEST_DATA}/mnist/mnist-8.onnx)
endif()

shapec_generate(mnist_shapes mnist.shape)
add_library(mnist_code OBJECT main.c network.c)
target_link_libraries(mnist_code PUBLIC mnist_shapes)

if(MNIST_MODEL)
  shapec_pack(mnist_weights SHAPE mnist.shape MODEL weights WEIGHTS ${MNIST_MODEL})
  add_executable(mnist)
  target_link_libraries(mnist PRIVATE mnist_code mnist_weights)
else()
  message(STATUS "mnist: set MNIST_MODEL to the path of mnist-8.onnx to link the program")
endif()
