# shapec_pack(<target> SHAPE <file.shape> MODEL <name> WEIGHTS <file>...
#             [IMPORT_DIRS dir...] [DEFINES NAME=VALUE...] [SECTION name])
#
# <target> is a static library of the packed C source. It links a shapec_generate target for the
# file and packs with that target's flags, so the header and the bytes agree. Without IMPORT_DIRS
# and DEFINES, those of the project's own shapec_generate of the file apply.
cmake_policy(VERSION 3.21)
if(POLICY CMP0174)
  cmake_policy(SET CMP0174 NEW) # or an empty value draws a warning
endif()

function(shapec_pack target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "SHAPE;MODEL;SECTION" "WEIGHTS;IMPORT_DIRS;DEFINES")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "shapec_pack(${target}): unexpected '${arg_UNPARSED_ARGUMENTS}'")
  endif()
  foreach(keyword SHAPE MODEL WEIGHTS)
    if("${arg_${keyword}}" STREQUAL "")
      message(FATAL_ERROR "shapec_pack(${target}): ${keyword} is missing")
    endif()
  endforeach()
  if("SECTION" IN_LIST arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "shapec_pack(${target}): SECTION needs a name")
  endif()
  _shapec_absolute(shape ${arg_SHAPE})
  _shapec_absolute(weights ${arg_WEIGHTS})

  set(headers ${target}_headers)
  if(DEFINED arg_IMPORT_DIRS OR DEFINED arg_DEFINES)
    _shapec_pack_generate(${target} ${shape} IMPORT_DIRS ${arg_IMPORT_DIRS} DEFINES ${arg_DEFINES})
  else()
    _shapec_headers_of(headers ${target} ${shape})
  endif()
  _shapec_add_packed(${target} ${headers} ${shape} ${arg_MODEL} "${weights}" "${arg_SECTION}")
endfunction()

# The project's own shapec_generate target for the file, or else one that is made for `target`.
function(_shapec_headers_of result target shape)
  _shapec_find_generator(headers ${shape})
  if(NOT headers)
    set(headers ${target}_headers)
    _shapec_pack_generate(${target} ${shape})
    cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [==[${CMAKE_SOURCE_DIR}]==]
      CALL _shapec_follow_generator ${headers})")
  endif()
  set(${result} ${headers} PARENT_SCOPE)
endfunction()

# `section` may be empty.
function(_shapec_add_packed target headers shape model weights section)
  set(placement "")
  if(NOT section STREQUAL "")
    set(placement --section=${section})
  endif()
  _shapec_output_folder(folder ${target})
  set(source ${folder}/${model}.c)
  _shapec_property(flags ${headers} _SHAPEC_FLAGS)
  _shapec_forget_depfiles(forget ${target})
  add_custom_command(OUTPUT ${source}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${folder}
    COMMAND shapec::shapec pack ${shape} ${model} ${weights} -o ${source} --depfile ${source}.d
      --for-cmake "${flags}" ${placement}
    ${forget}
    DEPENDS ${shape} ${weights} shapec::shapec
    DEPFILE ${source}.d
    COMMENT "Packing ${model} for ${target}" VERBATIM COMMAND_EXPAND_LISTS)
  add_library(${target} STATIC ${source})
  # Headers are not installed, so an export of the library need not name their target.
  target_link_libraries(${target} PUBLIC $<BUILD_INTERFACE:${headers}> shapec::runtime)
  if(CMAKE_CXX_COMPILER_LOADED AND NOT CMAKE_C_COMPILER_LOADED)
    set_source_files_properties(${source} PROPERTIES LANGUAGE CXX)
    target_compile_features(${target} PRIVATE cxx_std_11)
  else()
    target_compile_features(${target} PRIVATE c_std_11)
  endif()
endfunction()

function(_shapec_pack_generate target shape)
  shapec_generate(${target}_headers ${shape} ${ARGN})
  set_property(TARGET ${target}_headers PROPERTY _SHAPEC_FOR_PACK ${target})
endfunction()

# The latest of the project's own shapec_generate targets that has the file; empty if none has.
function(_shapec_find_generator result shape)
  set(${result} "" PARENT_SCOPE)
  get_property(targets GLOBAL PROPERTY _SHAPEC_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(files ${target} _SHAPEC_FILES)
    get_property(for_pack TARGET ${target} PROPERTY _SHAPEC_FOR_PACK SET)
    if(shape IN_LIST files AND NOT for_pack)
      set(${result} ${target} PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

# If shapec_generate came after shapec_pack, linking its target hands its flags on.
function(_shapec_follow_generator headers)
  get_target_property(shape ${headers} _SHAPEC_FILES)
  _shapec_find_generator(later ${shape})
  if(later)
    set_property(TARGET ${headers} APPEND PROPERTY INTERFACE_LINK_LIBRARIES ${later})
    _shapec_connect()
  endif()
endfunction()
