# `./dev fuzz` turns SHAPEC_FUZZ on, and compiles everything with clang's sanitizers and coverage.
option(SHAPEC_FUZZ "Link the fuzz targets with libFuzzer" OFF)

add_library(fuzz_replay OBJECT replay.c)

# shapec_fuzz_target(<name> <source>... CORPUS <folder> [LIBRARIES <library>...])
# Makes fuzz_<name>, and a test that runs it on each file of the corpus.
function(shapec_fuzz_target name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" CORPUS LIBRARIES)
  add_executable(fuzz_${name} ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(fuzz_${name} PRIVATE ${arg_LIBRARIES})
  set_target_properties(fuzz_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fuzz)
  if(SHAPEC_FUZZ)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    target_link_libraries(fuzz_${name} PRIVATE fuzz_replay)
  endif()
  cmake_path(ABSOLUTE_PATH arg_CORPUS)
  file(WRITE ${PROJECT_BINARY_DIR}/fuzz/${name}.corpus ${arg_CORPUS})
  file(GLOB inputs CONFIGURE_DEPENDS ${arg_CORPUS}/*)
  add_test(NAME fuzz_${name} COMMAND fuzz_${name} ${inputs})
endfunction()

file(GLOB targets CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(target IN LISTS targets)
  cmake_path(GET target PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
