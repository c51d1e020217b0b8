add_subdirectory(support)
add_subdirectory(plan)
add_subdirectory(sema)
add_subdirectory(emit)
add_subdirectory(header)
add_subdirectory(describe)
add_subdirectory(weights)
add_subdirectory(graph)
add_subdirectory(network)
add_subdirectory(import)
add_subdirectory(pack)

add_executable(shapec
  cli/commands.c
  cli/import.c
  cli/options.c
  cli/weight_files.c
  cli/weights.c
  main.c
)
if(NOT TARGET shapec::shapec)
  add_executable(shapec::shapec ALIAS shapec)
endif()
target_compile_definitions(shapec PRIVATE SHAPEC_VERSION="${PROJECT_VERSION}")
target_link_libraries(shapec PRIVATE shapec_describe shapec_import shapec_pack)

# The limits on nesting count on a stack of 8 MiB, as other systems give.
if(MINGW)
  target_link_options(shapec PRIVATE -static -Wl,--stack,8388608)
elseif(MSVC)
  target_link_options(shapec PRIVATE /STACK:8388608)
  # Microsoft's C library has no getopt_long; vcpkg's package is called getopt.
  find_path(SHAPEC_GETOPT_DIR getopt.h REQUIRED)
  find_library(SHAPEC_GETOPT_LIBRARY getopt REQUIRED)
  target_include_directories(shapec SYSTEM PRIVATE ${SHAPEC_GETOPT_DIR})
  target_link_libraries(shapec PRIVATE ${SHAPEC_GETOPT_LIBRARY})
endif()
