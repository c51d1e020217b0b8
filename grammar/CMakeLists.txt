if(run_generators)
  find_program(SHAPEC_RE2C re2c REQUIRED)
  find_program(SHAPEC_LEMON lemon REQUIRED)
  cmake_path(GET SHAPEC_LEMON PARENT_PATH lemon_dir)
  find_file(SHAPEC_LEMON_TEMPLATE lempar.c HINTS ${lemon_dir}/../share/lemon ${lemon_dir}
            NO_CMAKE_FIND_ROOT_PATH REQUIRED)

  add_custom_command(OUTPUT ${generated_dir}/lexer.c
    COMMAND ${SHAPEC_RE2C} -W -Werror --no-generation-date --no-version --no-debug-info
            -o ${generated_dir}/lexer.c lexer.re
    DEPENDS lexer.re WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} VERBATIM)
  # lemon leaves an unchanged parser.h untouched, and it would then look stale for ever.
  add_custom_command(OUTPUT ${generated_dir}/parser.c ${generated_dir}/parser.h
    COMMAND ${SHAPEC_LEMON} -q -l -T${SHAPEC_LEMON_TEMPLATE} -d${generated_dir} parser.y
    COMMAND ${CMAKE_COMMAND} -E touch ${generated_dir}/parser.h
    DEPENDS parser.y WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} VERBATIM)
endif()

add_library(shapec_grammar STATIC
  build.c explain.c literal.c parse.c source.c
  ${generated_dir}/lexer.c ${generated_dir}/parser.c ${generated_dir}/parser.h)
target_include_directories(shapec_grammar PUBLIC . PRIVATE ${generated_dir})
target_link_libraries(shapec_grammar PUBLIC shapec_support)
if(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
  # lemon's template leaves some of its parameters and variables unused, and compares an unsigned
  # symbol with 0 when the grammar has no destructors.
  set_source_files_properties(${generated_dir}/parser.c PROPERTIES
    COMPILE_OPTIONS "-Wno-unused-parameter;-Wno-unused-variable;-Wno-type-limits")
endif()
