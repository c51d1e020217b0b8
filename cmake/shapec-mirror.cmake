# The paths of shapec_generate. A target's _SHAPEC_MIRROR folder stands for its _SHAPEC_ROOT, a
# folder that holds the project and all the target's files.
cmake_policy(VERSION 3.21)

# Absolute paths in one spelling, each once.
function(_shapec_absolute result)
  set(paths "")
  foreach(path IN LISTS ARGN)
    get_filename_component(path ${path} ABSOLUTE)
    list(APPEND paths ${path})
  endforeach()
  list(REMOVE_DUPLICATES paths)
  set(${result} "${paths}" PARENT_SCOPE)
endfunction()

# Where a target's files are written. Configurations may differ in their DEFINES, and in their build
# of shapec, so each has its own.
function(_shapec_output_folder result target)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}.shapec)
  get_property(multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  if(multi_config)
    string(APPEND folder /$<CONFIG>)
  endif()
  set(${result} ${folder} PARENT_SCOPE)
endfunction()

# The deepest folder that holds `folder` and all the other paths.
function(_shapec_common_folder result folder)
  foreach(path IN LISTS ARGN)
    cmake_path(IS_PREFIX folder ${path} holds)
    while(NOT holds)
      cmake_path(GET folder PARENT_PATH parent)
      if(parent STREQUAL folder)
        message(FATAL_ERROR "shapec_generate: ${path} is on another drive than the project")
      endif()
      set(folder ${parent})
      cmake_path(IS_PREFIX folder ${path} holds)
    endwhile()
  endforeach()
  set(${result} ${folder} PARENT_SCOPE)
endfunction()

# Whether `file` is outside `base`. The build folder counts as outside the sources wherever it lies,
# so that no #include depends on that.
function(_shapec_is_outside result file base)
  cmake_path(IS_PREFIX base ${file} is_below)
  cmake_path(IS_PREFIX CMAKE_BINARY_DIR ${file} file_is_built)
  cmake_path(IS_PREFIX CMAKE_BINARY_DIR ${base} base_is_built)
  set(${result} OFF PARENT_SCOPE)
  if(NOT is_below OR (file_is_built AND NOT base_is_built))
    set(${result} ON PARENT_SCOPE)
  endif()
endfunction()

# Where `path` lies in the target's mirror; empty if it is outside the root.
function(_shapec_mirrored result target path)
  get_target_property(root ${target} _SHAPEC_ROOT)
  get_target_property(mirror ${target} _SHAPEC_MIRROR)
  cmake_path(IS_PREFIX root ${path} holds)
  set(mirrored "")
  if(holds)
    cmake_path(RELATIVE_PATH path BASE_DIRECTORY ${root})
    string(REGEX REPLACE "/\\.$" "" mirrored ${mirror}/${path})
  endif()
  set(${result} "${mirrored}" PARENT_SCOPE)
endfunction()

function(_shapec_file_folders result target)
  get_target_property(folders ${target} _SHAPEC_FILES)
  list(TRANSFORM folders REPLACE "/[^/]*$" "")
  list(REMOVE_DUPLICATES folders)
  set(${result} "${folders}" PARENT_SCOPE)
endfunction()

# Puts the mirrors of these folders on the include path of those who link the target.
function(_shapec_expose target)
  foreach(folder IN LISTS ARGN)
    _shapec_mirrored(mirrored ${target} ${folder})
    get_property(exposed TARGET ${target} PROPERTY _SHAPEC_INCLUDE_DIRS)
    if(mirrored AND NOT mirrored IN_LIST exposed)
      set_property(TARGET ${target} APPEND PROPERTY _SHAPEC_INCLUDE_DIRS ${mirrored})
      target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${mirrored}>)
    endif()
  endforeach()
endfunction()

# The same, for those of the folders that have one of the target's files somewhere below them.
function(_shapec_expose_if_holding target)
  _shapec_file_folders(own_folders ${target})
  foreach(folder IN LISTS ARGN)
    string(FIND ";${own_folders}/" ";${folder}/" above)
    if(above GREATER_EQUAL 0 OR folder IN_LIST own_folders)
      _shapec_expose(${target} ${folder})
    endif()
  endforeach()
endfunction()
