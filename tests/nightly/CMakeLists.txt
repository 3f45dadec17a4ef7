refrace_test(nightly
  SOURCES campaign_test.cpp causes_test.cpp history_test.cpp tests_test.cpp verdict_test.cpp
  SUITES Causes History Nightly NightlyTests NightlyVerdict
  LAYERS tests runtime_families cli/nightly)
add_dependencies(nightly_test refrace)
refrace_lint_only(refrace_nightly_cases google_cases.cpp)
if(NOT REFRACE_EXTENDED_TESTS)
  return()
endif()

refrace_test(hardship SOURCES hardship_test.cpp LAYERS tests LABELS extended)
add_dependencies(hardship_test refrace)
