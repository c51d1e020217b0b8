set(SHAPEC_EXECUTABLE "${SHAPEC_EXECUTABLE}" CACHE FILEPATH "A shapec to run in place of this one")

# Makes shapec::shapec stand for a program that this build does not compile.
function(_shapec_import_tool program)
  if(NOT EXISTS "${program}" OR IS_DIRECTORY "${program}")
    message(FATAL_ERROR "shapec: there is no program '${program}'. "
      "Set SHAPEC_EXECUTABLE to the full path of a shapec that runs on this machine.")
  endif()
  add_executable(shapec::shapec IMPORTED GLOBAL)
  set_target_properties(shapec::shapec PROPERTIES IMPORTED_LOCATION "${program}")
endfunction()
