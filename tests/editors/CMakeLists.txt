shapec_script_test(editors_vim test_colours.py Vim)
if(SHAPEC_TEST_ALL)
  shapec_script_test(editors_vscode test_colours.py VsCode)
endif()
