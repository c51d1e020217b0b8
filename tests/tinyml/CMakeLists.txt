if(NOT SHAPEC_INSTALL OR NOT TARGET tiny_kernels)
  return()
endif()

shapec_script_test(tinyml test_tinyml.py Host.test_every_kernel_and_bad_files)
shapec_script_test(tinyml_recorded test_tinyml.py Host.test_recorded)
if(SHAPEC_TEST_ALL)
  shapec_script_test(tinyml_cortex_m4 test_tinyml.py CortexM4)
endif()

# The example's program needs a model. This build of it is for the linters.
set(example ${PROJECT_SOURCE_DIR}/examples/tinyml)
set(model ${CMAKE_CURRENT_BINARY_DIR}/every_kernel.tflite)
add_custom_command(OUTPUT ${model}
  COMMAND ${SHAPEC_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/every_kernel.py ${model}
  DEPENDS every_kernel.py VERBATIM)
shapec_import(tinyml_sample MODEL ${model} KERNELS ${example}/tiny.shape PREFIX net)
add_library(tinyml_main OBJECT EXCLUDE_FROM_ALL ${example}/main.c)
target_link_libraries(tinyml_main PRIVATE tinyml_sample)
