# In a cross build, shapec::shapec is made by a second build of this project, for the build machine.
set(SHAPEC_HOST_C_COMPILER "" CACHE STRING "Compiles shapec in a cross build; by default cc")
set(SHAPEC_HOST_C_FLAGS -O2 CACHE STRING "The flags for SHAPEC_HOST_C_COMPILER")

set(host_dir ${PROJECT_BINARY_DIR}/host)
set(host_tool ${host_dir}/shapec)
if(CMAKE_HOST_WIN32)
  string(APPEND host_tool .exe)
endif()

# An SDK's environment describes the target, and the inner Make cannot reach the outer one's jobs.
set(host_cmake CC CFLAGS CPPFLAGS LDFLAGS CMAKE_TOOLCHAIN_FILE MAKEFLAGS MAKELEVEL)
list(TRANSFORM host_cmake PREPEND --unset=)
set(host_cmake ${CMAKE_COMMAND} -E env ${host_cmake} CC=${SHAPEC_HOST_C_COMPILER} ${CMAKE_COMMAND})
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
file(GLOB_RECURSE host_sources gen/* grammar/* runtime/*)

add_custom_command(OUTPUT ${host_tool}
  COMMAND ${host_cmake} -S ${PROJECT_SOURCE_DIR} -B ${host_dir}
          -G ${CMAKE_GENERATOR} -DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}
          -DCMAKE_BUILD_TYPE=Release -DCMAKE_C_FLAGS_RELEASE=${SHAPEC_HOST_C_FLAGS}
          -DCMAKE_RUNTIME_OUTPUT_DIRECTORY_RELEASE=${host_dir} --no-warn-unused-cli
          -DSHAPEC_BUILD_TESTS=OFF -DSHAPEC_BUILD_EXAMPLES=OFF -DSHAPEC_INSTALL=OFF
  COMMAND ${host_cmake} --build ${host_dir} --config Release --target shapec --parallel ${cores}
  COMMAND ${CMAKE_COMMAND} -E touch_nocreate ${host_tool}
  DEPENDS ${host_sources}
  COMMENT "Building shapec for the build machine" VERBATIM)
add_custom_target(shapec_host DEPENDS ${host_tool})

add_executable(shapec::shapec IMPORTED GLOBAL)
set_target_properties(shapec::shapec PROPERTIES IMPORTED_LOCATION ${host_tool})
add_dependencies(shapec::shapec shapec_host)
