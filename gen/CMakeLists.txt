find_path(SHAPEC_UTHASH_DIR uthash.h REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS support/*.c)
add_library(shapec_support STATIC ${sources})
target_include_directories(shapec_support PUBLIC .)
target_include_directories(shapec_support SYSTEM PRIVATE ${SHAPEC_UTHASH_DIR})
target_compile_definitions(shapec_support PUBLIC _XOPEN_SOURCE=700 _FILE_OFFSET_BITS=64)
target_link_libraries(shapec_support PUBLIC shapec::runtime)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS plan/*.c)
if(sources)
  add_library(shapec_plan STATIC ${sources})
  target_link_libraries(shapec_plan PUBLIC shapec_support)
endif()

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/weights/CMakeLists.txt)
  add_subdirectory(weights)
endif()
