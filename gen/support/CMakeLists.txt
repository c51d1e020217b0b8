# uthash is one header that suits every target, so a cross build may take the build machine's. It is
# copied, since the headers beside it do not suit.
find_path(SHAPEC_UTHASH_DIR uthash.h)
find_path(SHAPEC_UTHASH_DIR uthash.h PATHS /usr/include NO_CMAKE_FIND_ROOT_PATH REQUIRED)
configure_file(${SHAPEC_UTHASH_DIR}/uthash.h uthash/uthash.h COPYONLY)

add_library(shapec_support STATIC
  diagnostics.c
  map.c
  output.c
  pool.c
  printer.c
  process_posix.c
  process_windows.c
  spelling.c
  text.c
  unicode.c
)
target_include_directories(shapec_support PUBLIC
  .. ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/runtime/src)
target_include_directories(shapec_support SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/uthash)
target_compile_definitions(shapec_support PUBLIC _XOPEN_SOURCE=700 _FILE_OFFSET_BITS=64
  $<$<BOOL:${MINGW}>:__USE_MINGW_ANSI_STDIO=1>)
target_link_libraries(shapec_support PUBLIC shapec::runtime)

# runtime/weights has looked for jansson.
if(SHAPEC_JANSSON_DIR AND SHAPEC_JANSSON_LIBRARY)
  target_include_directories(shapec_support SYSTEM PUBLIC ${SHAPEC_JANSSON_DIR})
  target_link_libraries(shapec_support PUBLIC ${SHAPEC_JANSSON_LIBRARY})
  target_compile_definitions(shapec_support PUBLIC SHAPEC_HAVE_JANSSON)
else()
  message(STATUS "shapec: jansson was not found: building without safetensors and describe --json")
endif()
