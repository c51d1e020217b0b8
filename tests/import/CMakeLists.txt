# These use the model writers of ../weights and the projects of ../cmake.
function(shapec_import_test name script)
  shapec_script_test(import_${name} ${script} ${ARGN})
  set(tests ${PROJECT_SOURCE_DIR}/tests)
  set_property(TEST import_${name} APPEND PROPERTY ENVIRONMENT
    PYTHONPATH=${tests}/support:${tests}/weights:${tests}/cmake)
endfunction()

shapec_import_test(matching test_matching.py)
shapec_import_test(networks test_networks.py)
shapec_import_test(nonsense test_nonsense.py)
shapec_import_test(quantised test_quantised.py)
shapec_import_test(samples test_samples.py)
if(SHAPEC_INSTALL)
  shapec_import_test(ninja test_rebuilds.py Ninja)
  if(SHAPEC_TEST_ALL)
    shapec_import_test(builds test_rebuilds.py Make MultiConfig Cross)
  endif()
endif()
if(SHAPEC_TEST_ALL)
  set_property(TEST import_networks import_samples APPEND PROPERTY ENVIRONMENT SHAPEC_TEST_ALL=1)
endif()

# The tests compile these for several layouts. This target is for the linter.
shapec_generate(import_test_shapes floats.shape)
add_library(import_test_kernels OBJECT floats.c)
target_link_libraries(import_test_kernels PRIVATE import_test_shapes)
