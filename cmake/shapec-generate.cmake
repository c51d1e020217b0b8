# shapec_generate(<target> <file.shape>... [BASE_DIR dir] [IMPORT_DIRS dir...] [DEFINES NAME=VALUE...])
function(shapec_generate target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" BASE_DIR "IMPORT_DIRS;DEFINES")
  if(NOT arg_BASE_DIR)
    set(arg_BASE_DIR ${CMAKE_CURRENT_SOURCE_DIR})
  endif()
  cmake_path(ABSOLUTE_PATH arg_BASE_DIR NORMALIZE)
  set(flags)
  foreach(folder IN LISTS arg_IMPORT_DIRS)
    cmake_path(ABSOLUTE_PATH folder NORMALIZE)
    list(APPEND flags -I ${folder})
  endforeach()
  foreach(define IN LISTS arg_DEFINES)
    list(APPEND flags -D ${define})
  endforeach()

  set(include_dir ${CMAKE_CURRENT_BINARY_DIR}/${target}.shapec)
  set(headers)
  foreach(source IN LISTS arg_UNPARSED_ARGUMENTS)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${arg_BASE_DIR} OUTPUT_VARIABLE name)
    set(header ${include_dir}/${name}.h)
    cmake_path(GET header PARENT_PATH folder)
    add_custom_command(OUTPUT ${header}
      COMMAND ${CMAKE_COMMAND} -E make_directory ${folder}
      COMMAND shapec::shapec ${source} -o ${header} --depfile ${header}.d ${flags}
      DEPENDS ${source} shapec::shapec
      DEPFILE ${header}.d
      COMMENT "Generating ${name}.h" VERBATIM)
    list(APPEND headers ${header})
  endforeach()

  add_custom_target(${target}_headers DEPENDS ${headers})
  add_library(${target} INTERFACE)
  add_dependencies(${target} ${target}_headers)
  target_include_directories(${target} INTERFACE ${include_dir})
  target_link_libraries(${target} INTERFACE shapec::runtime)
endfunction()
