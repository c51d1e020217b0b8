shapec_script_test(llama llama_test.py Synthetic)
shapec_script_test(llama_recorded llama_test.py Recorded)

# The script compiles trace.c for each set of sizes. This target tells linters how to read it.
set(example ${PROJECT_SOURCE_DIR}/examples/llama)
if(TARGET llama_shapes)
  add_library(llama_trace OBJECT EXCLUDE_FROM_ALL trace.c)
  target_include_directories(llama_trace PRIVATE ${example})
  target_link_libraries(llama_trace PRIVATE llama_shapes)
endif()
