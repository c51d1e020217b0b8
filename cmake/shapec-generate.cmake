# shapec_generate(<target> <file.shape>... [BASE_DIR dir] [IMPORT_DIRS dir...]
#                 [DEFINES NAME=VALUE...])
#
# One custom target owns a call's headers, so nothing races to write them, and <target> is an
# INTERFACE library that depends on it.
#
# A header includes an import's header by the path as written. So each target keeps its headers in a
# mirror of the source tree, and wherever shapec looks for an import, the C compiler is told to look
# in the mirror of that folder. Which targets import from which is known only once the whole
# project has been read: _shapec_connect runs then, and the commands read its results from
# properties.
cmake_policy(VERSION 3.21)
if(POLICY CMP0174)
  cmake_policy(SET CMP0174 NEW) # or an empty value draws a warning
endif()
include(${CMAKE_CURRENT_LIST_DIR}/shapec-mirror.cmake)

function(shapec_generate target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" BASE_DIR "IMPORT_DIRS;DEFINES")
  if(NOT DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "shapec_generate(${target}): name at least one .shape file")
  elseif(BASE_DIR IN_LIST arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "shapec_generate(${target}): BASE_DIR needs a folder")
  elseif("${arg_BASE_DIR}" STREQUAL "")
    set(arg_BASE_DIR .)
  endif()
  _shapec_absolute(files ${arg_UNPARSED_ARGUMENTS})
  _shapec_absolute(base ${arg_BASE_DIR})
  _shapec_absolute(import_dirs ${arg_IMPORT_DIRS} ${base})
  _shapec_common_folder(root ${CMAKE_SOURCE_DIR} ${base} ${files})
  _shapec_output_folder(mirror ${target})

  add_library(${target} INTERFACE)
  target_link_libraries(${target} INTERFACE shapec::runtime)
  set_target_properties(${target} PROPERTIES
    _SHAPEC_FILES "${files}" _SHAPEC_IMPORT_DIRS "${import_dirs}" _SHAPEC_DEFINES "${arg_DEFINES}"
    _SHAPEC_ROOT ${root} _SHAPEC_MIRROR ${mirror})
  # An include of "../common/x.shape.h" from a folder just below the base starts in the empty one.
  _shapec_expose(${target} ${base} ${base}/.up)
  _shapec_add_headers(${target} ${base})

  set_property(GLOBAL APPEND PROPERTY _SHAPEC_TARGETS ${target})
  cmake_language(DEFER DIRECTORY ${CMAKE_SOURCE_DIR} CANCEL_CALL shapec_connect)
  cmake_language(DEFER DIRECTORY ${CMAKE_SOURCE_DIR} ID shapec_connect CALL _shapec_connect)
endfunction()

function(_shapec_add_headers target base)
  get_target_property(files ${target} _SHAPEC_FILES)
  get_target_property(defines ${target} _SHAPEC_DEFINES)
  _shapec_property(flags ${target} _SHAPEC_FLAGS)
  _shapec_property(include_dirs ${target} _SHAPEC_INCLUDE_DIRS)
  _shapec_forget_depfiles(forget ${target}_shapec)
  set(outputs "")
  foreach(file IN LISTS files)
    cmake_path(RELATIVE_PATH file BASE_DIRECTORY ${base} OUTPUT_VARIABLE name)
    cmake_path(GET file PARENT_PATH folder)
    _shapec_is_outside(outside ${file} ${base})
    if(outside)
      _shapec_expose(${target} ${folder})
    endif()
    _shapec_mirrored(header ${target} ${file}.h)
    _shapec_mirrored(folder ${target} ${folder})
    add_custom_command(OUTPUT ${header}
      COMMAND ${CMAKE_COMMAND} -E make_directory ${folder} "${include_dirs}"
      COMMAND shapec::shapec ${file} -o ${header} --depfile ${header}.d --for-cmake "${flags}"
      ${forget}
      DEPENDS ${file} shapec::shapec
      DEPFILE ${header}.d
      COMMENT "Generating ${name}.h" VERBATIM COMMAND_EXPAND_LISTS)
    list(APPEND outputs ${header})
  endforeach()

  # No one file need have every constant, so a misspelt name shows only when all are read.
  if(defines)
    _shapec_property(all_files ${target} _SHAPEC_ALL_FILES)
    get_target_property(mirror ${target} _SHAPEC_MIRROR)
    add_custom_command(OUTPUT ${mirror}/defines.checked
      COMMAND shapec::shapec check "${all_files}" "${flags}"
      COMMAND ${CMAKE_COMMAND} -E touch ${mirror}/defines.checked
      DEPENDS ${outputs}
      COMMENT "Checking the DEFINES of ${target}" VERBATIM COMMAND_EXPAND_LISTS)
    list(APPEND outputs ${mirror}/defines.checked)
  endif()
  add_custom_target(${target}_shapec DEPENDS ${outputs} SOURCES ${files})
  add_dependencies(${target} ${target}_shapec)
endfunction()

# The Makefiles of CMake 3.25 add each new depfile to all they have read before, so an import
# that is gone would be out of date for ever. Without their record they read the depfiles afresh.
function(_shapec_forget_depfiles command owner)
  set(record ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${owner}.dir/compiler_depend.internal)
  set(${command} "" PARENT_SCOPE)
  if(CMAKE_GENERATOR MATCHES "Makefiles")
    set(${command} COMMAND ${CMAKE_COMMAND} -E rm -f ${record} PARENT_SCOPE)
  endif()
endfunction()

# Gives each target the import folders and DEFINES of those it links, and lets the C compiler find
# each header that another may include.
function(_shapec_connect)
  get_property(targets GLOBAL PROPERTY _SHAPEC_TARGETS)
  foreach(target IN LISTS targets)
    _shapec_linked(linked ${target})
    _shapec_gather(import_dirs _SHAPEC_IMPORT_DIRS ${target} ${linked})
    _shapec_gather(defines _SHAPEC_DEFINES ${linked} ${target})
    _shapec_set_flags(${target} "${import_dirs}" "${defines}")
    _shapec_gather(files _SHAPEC_FILES ${linked} ${target})
    set_property(TARGET ${target} PROPERTY _SHAPEC_ALL_FILES ${files})

    _shapec_file_folders(folders ${target})
    foreach(other IN LISTS targets)
      if(other STREQUAL target)
        _shapec_expose_if_holding(${target} ${import_dirs})
      elseif(other IN_LIST linked)
        _shapec_expose(${other} ${folders} ${import_dirs})
      else()
        _shapec_expose_if_holding(${other} ${folders} ${import_dirs})
      endif()
    endforeach()
  endforeach()
endfunction()

# The shapec_generate targets that `target` links, directly or through other libraries.
function(_shapec_linked result target)
  get_property(generated GLOBAL PROPERTY _SHAPEC_TARGETS)
  set(seen "")
  # Headers that were made for a shapec_pack target also follow what that target links.
  get_property(packed TARGET ${target} PROPERTY _SHAPEC_FOR_PACK)
  set(pending ${target} ${packed})
  while(NOT pending STREQUAL "")
    list(POP_FRONT pending next)
    string(REGEX REPLACE "^\\$<BUILD_INTERFACE:(.*)>$" "\\1" next "${next}")
    if(NOT TARGET "${next}" OR next IN_LIST seen)
      continue()
    endif()
    list(APPEND seen ${next})
    get_property(real TARGET ${next} PROPERTY ALIASED_TARGET)
    get_property(links TARGET ${next} PROPERTY INTERFACE_LINK_LIBRARIES)
    list(APPEND pending ${real} ${links})
  endwhile()
  set(linked "")
  foreach(other IN LISTS generated)
    if(other IN_LIST seen AND NOT other STREQUAL target)
      list(APPEND linked ${other})
    endif()
  endforeach()
  set(${result} "${linked}" PARENT_SCOPE)
endfunction()

# The values of one property of several targets, as one list.
function(_shapec_gather result property)
  set(all "")
  foreach(target IN LISTS ARGN)
    get_property(values TARGET ${target} PROPERTY ${property})
    list(APPEND all ${values})
  endforeach()
  set(${result} "${all}" PARENT_SCOPE)
endfunction()

# A generator expression among the DEFINES may come to nothing, or to several.
function(_shapec_define_flags result defines)
  set(${result} "$<FILTER:-D$<JOIN:${defines},$<SEMICOLON>-D>,EXCLUDE,^-D$>" PARENT_SCOPE)
endfunction()

function(_shapec_set_flags target import_dirs defines)
  list(REMOVE_DUPLICATES import_dirs)
  list(TRANSFORM import_dirs PREPEND -I)
  _shapec_define_flags(define_flags "${defines}")
  set_property(TARGET ${target} PROPERTY _SHAPEC_FLAGS ${import_dirs} "${define_flags}")
endfunction()

# A generator expression for the value that a property has once the project has been read.
function(_shapec_property result target property)
  set(${result} "$<GENEX_EVAL:$<TARGET_PROPERTY:${target},${property}>>" PARENT_SCOPE)
endfunction()
