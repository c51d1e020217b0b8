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
  cli/options.c
  cli/weights.c
  main.c
)
add_executable(shapec::shapec ALIAS shapec)
target_compile_definitions(shapec PRIVATE SHAPEC_VERSION="${PROJECT_VERSION}")
target_link_libraries(shapec PRIVATE shapec_describe shapec_import shapec_pack)
