add_library(shapec_pack STATIC match.c pack.c sink.c stream.c unpack.c)
target_link_libraries(shapec_pack PUBLIC shapec_emit shapec_weights)
# The program is defined after this folder is read.
cmake_language(DEFER DIRECTORY ${PROJECT_SOURCE_DIR}/gen
  CALL target_link_libraries shapec PRIVATE shapec_pack)
