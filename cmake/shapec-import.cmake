# shapec_import(<target> MODEL <file> [KERNELS <file.shape>] [PREFIX name] [DEFINES NAME=VALUE...]
#               [SECTION name])
#
# <target> is a static library of the model's packed weights. It owns all three commands: the one
# that imports PREFIX.shape, the one that generates its header, and the one that packs. They take
# the flags of the kernel file's shapec_generate, so that they read it as its own header did.
cmake_policy(VERSION 3.21)
if(POLICY CMP0174)
  cmake_policy(SET CMP0174 NEW) # or an empty value draws a warning
endif()

function(shapec_import target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "MODEL;KERNELS;PREFIX;SECTION" DEFINES)
  list(REMOVE_ITEM arg_KEYWORDS_MISSING_VALUES DEFINES)
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "shapec_import(${target}): unexpected '${arg_UNPARSED_ARGUMENTS}'")
  elseif("${arg_MODEL}" STREQUAL "")
    message(FATAL_ERROR "shapec_import(${target}): MODEL is missing")
  elseif(NOT "${arg_KEYWORDS_MISSING_VALUES}" STREQUAL "")
    message(FATAL_ERROR "shapec_import(${target}): ${arg_KEYWORDS_MISSING_VALUES} needs a value")
  endif()
  _shapec_import_prefix(prefix ${target} "${arg_PREFIX}" "${arg_KERNELS}")
  _shapec_absolute(model ${arg_MODEL})
  _shapec_absolute(kernels ${arg_KERNELS})
  _shapec_output_folder(folder ${target})
  set(shape ${folder}/${prefix}.shape)

  set(interface ${target}_imported)
  add_library(${interface} INTERFACE)
  target_include_directories(${interface} INTERFACE $<BUILD_INTERFACE:${folder}>)
  set(kernel_options "")
  if(kernels)
    _shapec_follow_kernels(${target} ${interface} ${kernels})
    set(kernel_options --kernels ${kernels})
  endif()

  _shapec_property(flags ${interface} _SHAPEC_FLAGS)
  _shapec_define_flags(defines "${arg_DEFINES}")
  _shapec_forget_depfiles(forget ${target})
  cmake_path(GET model FILENAME model_name)
  # The -D before --for-cmake are the model's, and those after it the kernel file's.
  add_custom_command(OUTPUT ${shape}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${folder}
    COMMAND shapec::shapec import ${model} ${kernel_options} -o ${shape} --depfile ${shape}.d
      "${defines}" --for-cmake "${flags}"
    ${forget}
    DEPENDS ${model} ${kernels} shapec::shapec
    DEPFILE ${shape}.d
    COMMENT "Importing ${model_name} for ${target}" VERBATIM COMMAND_EXPAND_LISTS)
  # All that the header depends on has the model imported again too.
  add_custom_command(OUTPUT ${shape}.h
    COMMAND shapec::shapec ${shape} -o ${shape}.h --for-cmake "${flags}"
    DEPENDS ${shape} shapec::shapec
    COMMENT "Generating ${prefix}.shape.h" VERBATIM COMMAND_EXPAND_LISTS)
  _shapec_add_packed(${target} ${interface} ${shape} weights ${model} "${arg_SECTION}")
  target_sources(${target} PRIVATE ${shape}.h)
endfunction()

# The prefix names the imported file, and so its header.
function(_shapec_import_prefix result target prefix kernels)
  if(prefix STREQUAL "")
    string(MAKE_C_IDENTIFIER ${target} prefix)
  endif()
  cmake_path(GET kernels FILENAME kernels_name)
  string(TOLOWER "${prefix}" lower)
  if(NOT lower MATCHES "^[a-z][a-z0-9_]*$" OR lower MATCHES "^(shape|dim)(_|$)")
    message(FATAL_ERROR "shapec_import(${target}): '${prefix}' cannot begin the generated names; "
      "give a PREFIX that starts with a letter, and whose first word is not shape or dim")
  elseif(kernels_name STREQUAL "${prefix}.shape")
    message(FATAL_ERROR "shapec_import(${target}): the kernel file is ${prefix}.shape too; "
      "give another PREFIX")
  endif()
  set(${result} ${prefix} PARENT_SCOPE)
endfunction()

# Gives `interface` the header and the flags of the kernel file. The imported file names that one
# without its folder, so both shapec and the C compiler are told to look there.
function(_shapec_follow_kernels target interface kernels)
  _shapec_headers_of(headers ${target} ${kernels})
  cmake_path(GET kernels PARENT_PATH folder)
  _shapec_expose(${headers} ${folder})
  target_link_libraries(${interface} INTERFACE ${headers})
  _shapec_property(flags ${headers} _SHAPEC_FLAGS)
  set_property(TARGET ${interface} PROPERTY _SHAPEC_FLAGS -I${folder} "${flags}")
endfunction()
