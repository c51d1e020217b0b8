if(NOT SHAPEC_TEST_ALL)
  return()
endif()

shapec_script_test(windows_start wine.py Start)
shapec_script_test(windows_stop wine.py Stop)
set_tests_properties(windows_start PROPERTIES FIXTURES_SETUP wine)
set_tests_properties(windows_stop PROPERTIES FIXTURES_CLEANUP wine)

shapec_script_test(windows test_windows.py)
set_tests_properties(windows PROPERTIES FIXTURES_REQUIRED wine)

# The tests of the command, with shapec.exe in the place of shapec.
set(scripts
  command/test_command.py
  diagnostics/test_diagnostics.py
  diagnostics/test_limits.py
  generated/test_golden.py
  pack/test_command.py
  pack/test_matching.py
  release/test_release.py
  weights/test_onnx.py
  weights/test_tflite.py
)
foreach(script IN LISTS scripts)
  string(REGEX REPLACE "/test_(.*)[.]py" "_\\1" name windows_${script})
  shapec_script_test(${name} ../${script})
  set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT SHAPEC_TEST_WINDOWS=1)
  set_tests_properties(${name} PROPERTIES FIXTURES_REQUIRED wine TIMEOUT 300)
endforeach()
