# Shields the current folder, in which shapec's sources are compiled, from the settings of the
# project around it. That project's target, optimisation and sanitizers still apply, since the
# runtime is linked into its programs. Its warnings, dialect, checkers and headers do not.
set_directory_properties(PROPERTIES INCLUDE_DIRECTORIES "")
set(CMAKE_INCLUDE_CURRENT_DIR OFF)
set(CMAKE_UNITY_BUILD OFF)
set(CMAKE_COMPILE_WARNING_AS_ERROR OFF)
foreach(checker CLANG_TIDY CPPCHECK CPPLINT INCLUDE_WHAT_YOU_USE)
  set(CMAKE_C_${checker} "")
endforeach()

# In the other project's output folder, the program could collide with a folder called shapec.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/bin)

# The program links whichever jansson was found, which may be a shared library.
string(REGEX REPLACE "(^| )-static( |$)" " " CMAKE_EXE_LINKER_FLAGS "${CMAKE_EXE_LINKER_FLAGS}")
get_directory_property(link_options LINK_OPTIONS)
list(REMOVE_ITEM link_options -static)
set_directory_properties(PROPERTIES LINK_OPTIONS "${link_options}")

if(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang" AND NOT MSVC)
  # Casts must see NaN, and pack must not flush subnormal weights to zero.
  add_compile_options(-w -std=c11 -fno-fast-math)
  add_link_options(-fno-fast-math)
endif()
