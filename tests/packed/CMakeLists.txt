shapec_unit_test(packed_generic test_generic.c)
target_compile_options(test_packed_generic PRIVATE -O0)

add_library(packed_bridge MODULE bridge.c)
target_link_libraries(packed_bridge PRIVATE shapec::runtime)
shapec_script_test(packed_copy copy_test.py)
shapec_script_test(packed_views views_test.py)
shapec_script_test(packed_convert convert_test.py Native)

if(SHAPEC_TEST_ALL)
  shapec_script_test(packed_convert_slow convert_test.py Slow)
endif()
