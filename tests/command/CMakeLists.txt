shapec_script_test(command test_command.py)

if(TARGET quickstart)
  add_test(NAME quickstart COMMAND quickstart)
  set_tests_properties(quickstart PROPERTIES PASS_REGULAR_EXPRESSION
    "192 bytes.*\n  12.0  13.0  14.0  15.0\n.*\n  42.0  43.0  44.0  45.0\n")
endif()
shapec_script_test(command_outputs test_outputs.py)
