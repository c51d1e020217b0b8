# No source needs a flag of its own, so any build system can compile them as they are.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
add_library(shapec_runtime STATIC ${sources})
add_library(shapec::runtime ALIAS shapec_runtime)
set_target_properties(shapec_runtime PROPERTIES OUTPUT_NAME shape EXPORT_NAME runtime)
target_include_directories(shapec_runtime PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)

# It may be linked into a shared library, except on bare metal, where that would only cost flash.
get_property(has_shared_libraries GLOBAL PROPERTY TARGET_SUPPORTS_SHARED_LIBS)
if(has_shared_libraries)
  set_target_properties(shapec_runtime PROPERTIES POSITION_INDEPENDENT_CODE ON)
endif()
