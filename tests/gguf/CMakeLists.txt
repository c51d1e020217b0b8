if(NOT TARGET gguf)
  return()
endif()

set(example ${PROJECT_SOURCE_DIR}/examples/gguf)
add_executable(gguf_tokens tokens.c ${example}/checkpoint.c ${example}/tokenizer.c
  ${example}/vocabulary.c ${example}/words.c ${example}/../llama/pairs.c)
target_include_directories(gguf_tokens PRIVATE ${example})
target_link_libraries(gguf_tokens PRIVATE shapec::weights)

shapec_script_test(gguf_models test_models.py Synthetic Refusals)
shapec_script_test(gguf_recorded test_models.py Recorded)
shapec_script_test(gguf_prompts test_prompts.py)
if(SHAPEC_TEST_ALL)
  shapec_script_test(gguf_fixed_sizes test_models.py FixedSizes)
endif()
