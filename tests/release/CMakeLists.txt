# test_release.py compiles the program itself. This build of it is for the linters.
shapec_generate(release_shapes 0.1.0/old.shape 0.1.0/sizes.shape BASE_DIR 0.1.0)
add_library(release_program OBJECT EXCLUDE_FROM_ALL 0.1.0/program.c)
target_link_libraries(release_program PRIVATE release_shapes)

shapec_script_test(release test_release.py)
shapec_script_test(release_headers test_headers.py)
shapec_script_test(release_exports test_exports.py)
if(SHAPEC_TEST_ALL)
  shapec_script_test(release_examples test_examples.py)
endif()
