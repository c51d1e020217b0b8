set(SHAPEC_TEST_DATA "" CACHE PATH "Real models with reference answers; without it their tests skip")
option(SHAPEC_TEST_ALL "Also test the cross targets" OFF)
option(SHAPEC_TEST_STRICT "Fail a skipped test, unless the processor lacks its instructions" OFF)
option(SHAPEC_BUILD_BENCHMARKS "Add the bench_* targets" OFF)

enable_language(CXX)
find_package(PkgConfig REQUIRED)
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
# The system's Python first: it is the one that the system's NumPy belongs to.
find_program(SHAPEC_PYTHON python3 HINTS /usr/bin REQUIRED)

# shapec_unit_test(<name> <source>... [LIBRARIES <library>...]): a cmocka program.
function(shapec_unit_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" LIBRARIES)
  add_executable(test_${name} ${arg_UNPARSED_ARGUMENTS})
  target_include_directories(test_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(test_${name} PRIVATE shapec::runtime PkgConfig::cmocka ${arg_LIBRARIES})
  add_test(NAME ${name} COMMAND test_${name})
  if(SHAPEC_TEST_STRICT)
    set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "\\[  SKIPPED \\]")
  else()
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
  endif()
endfunction()

# shapec_script_test(<name> <script.py> [<argument>...]): a Python unittest script, which finds the
# build through support/harness.py.
function(shapec_script_test name script)
  add_test(NAME ${name} COMMAND ${SHAPEC_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
  set(environment
    PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support
    SHAPEC_BUILD_DIR=${PROJECT_BINARY_DIR}
    SHAPEC_TEST_STRICT=$<BOOL:${SHAPEC_TEST_STRICT}>
    SHAPEC_TEST_DATA=${SHAPEC_TEST_DATA})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT "${environment}")
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
if(SHAPEC_BUILD_BENCHMARKS)
  file(GLOB benchmarks CONFIGURE_DEPENDS bench/*/CMakeLists.txt)
endif()
foreach(suite IN LISTS suites benchmarks)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
