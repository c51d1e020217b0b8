shapec_generate(fuzz_checkpoint_shapes ../../checkpoints/net.shape)
shapec_fuzz_target(checkpoint checkpoint.c CORPUS corpus
  LIBRARIES fuzz_checkpoint_shapes shapec::weights)
target_include_directories(fuzz_checkpoint PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(fuzz_checkpoint PRIVATE FUZZ_SHARDS="${CMAKE_CURRENT_SOURCE_DIR}/shards")
