shapec_generate(generated_shapes api.shape names.shape)
shapec_unit_test(generated
  main.c blobs.c cases.c failure.c handles.c tensors.c views.c LIBRARIES generated_shapes)

# test_random.py compiles this with the programs that it writes.
add_library(generated_report OBJECT EXCLUDE_FROM_ALL report.c)
target_link_libraries(generated_report PRIVATE shapec::runtime)

shapec_script_test(generated_random test_random.py)
shapec_script_test(generated_compile test_compile.py)
shapec_script_test(generated_guards test_guards.py)
shapec_script_test(generated_golden test_golden.py)

shapec_generate(onednn_shapes onednn.shape)
find_path(SHAPEC_DNNL_DIR dnnl.h REQUIRED)
find_library(SHAPEC_DNNL_LIBRARY dnnl REQUIRED)
shapec_unit_test(generated_onednn onednn.cpp LIBRARIES onednn_shapes ${SHAPEC_DNNL_LIBRARY})
target_include_directories(test_generated_onednn SYSTEM PRIVATE ${SHAPEC_DNNL_DIR})
