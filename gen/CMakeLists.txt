find_path(SHAPEC_UTHASH_DIR uthash.h REQUIRED)

add_library(shapec_support STATIC
  support/map.c support/output.c support/pool.c support/spelling.c support/text.c support/unicode.c)
target_include_directories(shapec_support PUBLIC .)
target_include_directories(shapec_support SYSTEM PRIVATE ${SHAPEC_UTHASH_DIR})
target_compile_definitions(shapec_support PUBLIC _XOPEN_SOURCE=700 _FILE_OFFSET_BITS=64)
target_link_libraries(shapec_support PUBLIC shapec::runtime)

find_path(SHAPEC_JANSSON_DIR jansson.h)
find_library(SHAPEC_JANSSON_LIBRARY jansson)
if(SHAPEC_JANSSON_DIR AND SHAPEC_JANSSON_LIBRARY)
  target_include_directories(shapec_support SYSTEM PUBLIC ${SHAPEC_JANSSON_DIR})
  target_link_libraries(shapec_support PUBLIC ${SHAPEC_JANSSON_LIBRARY})
  target_compile_definitions(shapec_support PUBLIC SHAPEC_HAVE_JANSSON)
else()
  message(STATUS "shapec: jansson was not found: building without safetensors and describe --json")
endif()

add_library(shapec_plan STATIC
  plan/arena.c plan/arena_fit.c plan/arena_search.c plan/arena_skyline.c plan/arena_verify.c
  plan/convert.c)
target_link_libraries(shapec_plan PUBLIC shapec_support)

foreach(list macros identifiers)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS sema/reserved/${list}.txt)
  file(STRINGS sema/reserved/${list}.txt lines REGEX "^[^#]")
  string(REPLACE " " ";" words "${lines}")
  list(SORT words)
  list(JOIN words "\",\n\"" words)
  file(CONFIGURE OUTPUT reserved/${list}.inc CONTENT "\"${words}\"\n")
endforeach()

add_library(shapec_sema STATIC
  sema/arena.c sema/arrange.c sema/c_names.c sema/calls.c sema/checker.c sema/claims.c
  sema/convert.c sema/expression.c sema/fingerprint.c sema/formula.c sema/imports.c sema/leaves.c
  sema/model.c sema/program.c sema/reserved.c sema/scope.c sema/tensor.c sema/view.c
  sema/view_steps.c sema/view_typed.c)
target_include_directories(shapec_sema PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/reserved)
target_link_libraries(shapec_sema PUBLIC shapec_grammar shapec_plan)

set(expanded "")
if(run_generators)
  find_program(SHAPEC_M4 NAMES gm4 m4 REQUIRED)
  foreach(name arena blob convert handle header image model packed tensor type view)
    set(output ${generated_dir}/${name}.inc)
    add_custom_command(OUTPUT ${output}
      COMMAND ${SHAPEC_M4} -P prelude.m4 ${name}.m4 > ${output}.new
      COMMAND ${CMAKE_COMMAND} -E rename ${output}.new ${output}
      DEPENDS templates/prelude.m4 templates/${name}.m4
      WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/templates VERBATIM)
    list(APPEND expanded ${output})
  endforeach()
endif()

add_library(shapec_emit STATIC ${expanded}
  emit/arena.c emit/arena_describe.c emit/blob.c emit/comment.c emit/convert.c
  emit/convert_describe.c emit/depfile.c emit/describe.c emit/handle.c emit/header.c emit/image.c
  emit/json.c emit/model.c emit/packed.c emit/reflow.c emit/svg.c emit/svg_arena.c emit/svg_canvas.c
  emit/svg_model.c emit/table.c emit/tensor.c emit/type.c emit/view.c emit/words.c)
target_include_directories(shapec_emit PRIVATE ${generated_dir})
target_link_libraries(shapec_emit PUBLIC shapec_sema)

add_subdirectory(weights)
target_link_libraries(shapec_weights PUBLIC shapec_sema)

add_executable(shapec main.c
  cli/commands.c cli/options.c cli/weights.c)
add_executable(shapec::shapec ALIAS shapec)
target_compile_definitions(shapec PRIVATE SHAPEC_VERSION="${PROJECT_VERSION}")
target_link_libraries(shapec PRIVATE shapec_pack)
