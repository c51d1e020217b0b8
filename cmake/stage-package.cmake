# CPack runs this once it has laid out a package's files, and before it packs them.
set(stage ${CPACK_TEMPORARY_DIRECTORY})

if(CPACK_GENERATOR STREQUAL DEB)
  file(GLOB_RECURSE page ${stage}/shapec.1)
  execute_process(COMMAND gzip -9n ${page} COMMAND_ERROR_IS_FATAL ANY)
elseif(NOT CPACK_INSTALL_CMAKE_PROJECTS)
  # The source archive. Its parts are named, so that nothing else in a checkout is published.
  execute_process(COMMAND_ERROR_IS_FATAL ANY
    COMMAND ${CMAKE_COMMAND} --build ${CPACK_SHAPEC_BINARY_DIR} --target shapec_header)
  set(parts .ci .clang-format .clang-tidy .flake8 .gitattributes .gitignore CMakeLists.txt LICENSE
            README.md dev docs editors examples gen grammar runtime tests)
  list(TRANSFORM parts PREPEND ${CPACK_SHAPEC_SOURCE_DIR}/)
  file(GLOB parts ${parts})
  file(COPY ${parts} ${CPACK_SHAPEC_GENERATED_DIR} DESTINATION ${stage}
       PATTERN build EXCLUDE PATTERN __pycache__ EXCLUDE PATTERN .mypy_cache EXCLUDE)
endif()
