# refrace_test(NAME SOURCES ... LAYERS ... [LABELS ...] [SUITES ...]) is a GoogleTest program and its
# CTest test. With SUITES it is a test NAME.SUITE for each of those, so that they run side by side,
# and NAME is the rest.
function(refrace_test name)
  if(NOT REFRACE_BUILD_TESTS)
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;LAYERS;LABELS;SUITES")
  add_executable(${name}_test ${test_SOURCES})
  refrace_compile_as_one(${name}_test)
  refrace_link_layers(${name}_test ${test_LAYERS})
  refrace_use_precompiled(${name}_test test)
  target_link_libraries(${name}_test PRIVATE GTest::gtest_main)

  set(program ${name}_test --gtest_brief=1)
  set(others)
  foreach(suite IN LISTS test_SUITES)
    refrace_command_test(${name}.${suite} "${test_LABELS}" ${program} "--gtest_filter=${suite}.*")
    string(APPEND others "${suite}.*:")
  endforeach()
  refrace_command_test(${name} "${test_LABELS}" ${program} "--gtest_filter=-${others}")
endfunction()

# A test that is a command. All tests share one cache of built targets.
function(refrace_command_test name labels)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 1800 LABELS "${labels}"
                       ENVIRONMENT "REFRACE_CACHE=${PROJECT_BINARY_DIR}/cache")
endfunction()

# Code that something else compiles, as refrace does with adapters. This library is never built: it
# gives `make lint` the commands with which to look for warnings.
function(refrace_lint_only name)
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${ARGN})
  target_link_libraries(${name} PRIVATE refrace_api refrace_warnings)
endfunction()

# The same for adapters in C++ that need no flags of their own.
function(refrace_lint_adapters name)
  refrace_lint_only(${name} ${ARGN})
  target_precompile_headers(${name} REUSE_FROM refrace_adapter_headers)
endfunction()
