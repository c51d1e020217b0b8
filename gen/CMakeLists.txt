find_path(SHAPEC_UTHASH_DIR uthash.h REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS support/*.c)
add_library(shapec_support STATIC ${sources})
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

file(GLOB_RECURSE sources CONFIGURE_DEPENDS plan/*.c)
add_library(shapec_plan STATIC ${sources})
target_link_libraries(shapec_plan PUBLIC shapec_support)

foreach(list macros identifiers)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS sema/reserved/${list}.txt)
  file(STRINGS sema/reserved/${list}.txt lines REGEX "^[^#]")
  string(REPLACE " " ";" words "${lines}")
  list(SORT words)
  list(JOIN words "\",\n\"" words)
  file(CONFIGURE OUTPUT reserved/${list}.inc CONTENT "\"${words}\"\n")
endforeach()

file(GLOB sources CONFIGURE_DEPENDS sema/*.c)
add_library(shapec_sema STATIC ${sources})
target_include_directories(shapec_sema PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/reserved)
target_link_libraries(shapec_sema PUBLIC shapec_grammar shapec_plan)

file(GLOB templates CONFIGURE_DEPENDS templates/*.m4)
list(FILTER templates EXCLUDE REGEX "/prelude.m4$")
set(expanded "")
if(run_generators)
  find_program(SHAPEC_M4 NAMES gm4 m4 REQUIRED)
  foreach(template IN LISTS templates)
    cmake_path(GET template STEM name)
    set(output ${generated_dir}/${name}.inc)
    add_custom_command(OUTPUT ${output}
      COMMAND ${SHAPEC_M4} -P prelude.m4 ${name}.m4 > ${output}.new
      COMMAND ${CMAKE_COMMAND} -E rename ${output}.new ${output}
      DEPENDS templates/prelude.m4 ${template}
      WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/templates VERBATIM)
    list(APPEND expanded ${output})
  endforeach()
endif()

file(GLOB sources CONFIGURE_DEPENDS emit/*.c)
add_library(shapec_emit STATIC ${sources} ${expanded})
target_include_directories(shapec_emit PRIVATE ${generated_dir})
target_link_libraries(shapec_emit PUBLIC shapec_sema)

add_subdirectory(weights)
target_link_libraries(shapec_weights PUBLIC shapec_sema)

file(GLOB sources CONFIGURE_DEPENDS cli/*.c)
add_executable(shapec main.c ${sources})
add_executable(shapec::shapec ALIAS shapec)
target_compile_definitions(shapec PRIVATE SHAPEC_VERSION="${PROJECT_VERSION}")
target_link_libraries(shapec PRIVATE shapec_pack)
