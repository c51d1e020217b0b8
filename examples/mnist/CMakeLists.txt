cmake_minimum_required(VERSION 3.21)
project(mnist C)

if(NOT TARGET shapec::shapec)
  find_package(shapec REQUIRED)
endif()

shapec_generate(mnist_kernel_shapes kernels.shape)
add_library(mnist_kernels STATIC kernels.c)
target_link_libraries(mnist_kernels PUBLIC mnist_kernel_shapes)

set(MNIST_MODEL "" CACHE FILEPATH "mnist-8.onnx, from the ONNX model zoo")
if(NOT MNIST_MODEL AND SHAPEC_TEST_DATA)
  set(MNIST_MODEL ${SHAPEC_TEST_DATA}/mnist/mnist-8.onnx)
endif()
if(NOT MNIST_MODEL)
  message(STATUS "mnist: set MNIST_MODEL to the path of mnist-8.onnx to build the program")
  return()
endif()

shapec_import(mnist_network MODEL ${MNIST_MODEL} KERNELS kernels.shape PREFIX mnist)
add_executable(mnist main.c)
target_link_libraries(mnist PRIVATE mnist_network mnist_kernels)
