# Most of the time that an unoptimised file takes to compile goes to library headers. Only those are
# precompiled, so that an edit to one of ours rebuilds no more than its users.

# refrace_precompile(TARGET [HEADER...]) precompiles the common headers and the given ones.
function(refrace_precompile target)
  target_precompile_headers(${target} PRIVATE <algorithm> <chrono> <filesystem> <functional> <map>
                            <memory> <optional> <set> <sstream> <string> <vector> <fmt/format.h>
                            ${ARGN})
endfunction()

# Every test of refrace_test() shares these.
if(REFRACE_BUILD_TESTS)
  file(CONFIGURE OUTPUT test_headers.cpp CONTENT "")
  add_library(refrace_test_headers OBJECT "${PROJECT_BINARY_DIR}/test_headers.cpp")
  target_link_libraries(refrace_test_headers PUBLIC fmt::fmt GTest::gmock refrace_warnings)
  target_compile_options(refrace_test_headers PUBLIC -O0)
  refrace_precompile(refrace_test_headers <gmock/gmock.h> <gtest/gtest.h>)
endif()
