add_library(convert_trial STATIC reference.c trial.c)
target_include_directories(convert_trial PUBLIC ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/runtime/src)
target_link_libraries(convert_trial PUBLIC shapec::runtime m)

add_executable(convert_random_copies random_copies.c)
target_link_libraries(convert_random_copies PRIVATE convert_trial)
add_test(NAME convert_random_copies COMMAND convert_random_copies 6000)

# oneDNN's own CMake package asks for OpenCL, which a reorder on the CPU does not need.
find_path(SHAPEC_DNNL_DIR dnnl.h)
find_library(SHAPEC_DNNL_LIBRARY dnnl)
if(SHAPEC_DNNL_LIBRARY)
  add_library(convert_onednn STATIC onednn.c)
  target_include_directories(convert_onednn PUBLIC ${PROJECT_SOURCE_DIR}/tests)
  target_include_directories(convert_onednn SYSTEM PRIVATE ${SHAPEC_DNNL_DIR})
  target_link_libraries(convert_onednn PUBLIC shapec::runtime ${SHAPEC_DNNL_LIBRARY})
endif()

shapec_script_test(convert_generated generated_test.py Native)
if(SHAPEC_TEST_ALL)
  shapec_script_test(convert_generated_slow generated_test.py Slow)
endif()
