# Most of the time that an unoptimised file takes to compile, or any file to lint, goes to library
# headers. Only those are precompiled, so that an edit to one of ours rebuilds no more than its
# users.
add_custom_target(refrace_precompiled)
file(CONFIGURE OUTPUT empty.cpp CONTENT "")

function(refrace_precompile set)
  add_library(refrace_${set}_headers OBJECT "${PROJECT_BINARY_DIR}/empty.cpp")
  target_link_libraries(refrace_${set}_headers PUBLIC fmt::fmt nlohmann_json::nlohmann_json
                                               PRIVATE refrace_warnings)
  # Among the precompiled headers it would count as a library's, and go unlinted.
  target_compile_options(refrace_${set}_headers PRIVATE -O0
                         "-include${PROJECT_SOURCE_DIR}/cmake/precompiled/${set}.hpp")
  target_precompile_headers(refrace_${set}_headers PRIVATE <algorithm> <chrono> <filesystem>
                            <functional> <map> <memory> <optional> <set> <sstream> <string> <vector>
                            <fmt/format.h> <nlohmann/json.hpp> ${ARGN})
  add_dependencies(refrace_precompiled refrace_${set}_headers)
endfunction()

# `set` is `driver` or `test`. The target is then unoptimised, as the headers are.
function(refrace_use_precompiled target set)
  target_link_libraries(${target} PRIVATE refrace_${set}_headers)
  target_compile_options(${target} PRIVATE -O0)
  target_precompile_headers(${target} REUSE_FROM refrace_${set}_headers)
endfunction()

refrace_precompile(driver)
if(REFRACE_BUILD_TESTS)
  refrace_precompile(test <gmock/gmock.h> <gtest/gtest.h>)
  target_link_libraries(refrace_test_headers PUBLIC GTest::gmock)
endif()

# The two sets below have only what their users include anyway, so they hide no missing include.
function(refrace_precompile_standard set)
  add_library(refrace_${set}_headers OBJECT EXCLUDE_FROM_ALL "${PROJECT_BINARY_DIR}/empty.cpp")
  target_link_libraries(refrace_${set}_headers PRIVATE refrace_warnings)
  target_precompile_headers(refrace_${set}_headers PRIVATE ${ARGN})
  add_dependencies(refrace_precompiled refrace_${set}_headers)
endfunction()

# Hooks have these from sched/scheduler.hpp, and families from the headers of exec/.
refrace_precompile_standard(engine <array> <bitset> <functional> <iterator> <optional> <span>
                            <string> <string_view> <utility> <vector>)
target_compile_options(refrace_engine_headers PRIVATE ${REFRACE_ENGINE_FLAGS})
# Adapters have these from <refrace/target.hpp>.
refrace_precompile_standard(adapter <optional> <utility> <vector>)
