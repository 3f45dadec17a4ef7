add_library(refrace_score STATIC fault.cpp result.cpp runner.cpp table.cpp)
target_link_libraries(refrace_score PUBLIC refrace_cli_base refrace_program refrace_text PRIVATE nlohmann_json::nlohmann_json
                                                               refrace_warnings)
target_compile_definitions(refrace_score PUBLIC REFRACE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# It spends its time waiting for refrace, so it is built for the speed of the build.
target_compile_options(refrace_score PUBLIC -O0)

add_executable(refrace-score main.cpp)
target_link_libraries(refrace-score PRIVATE refrace_score CLI11::CLI11 refrace_warnings)
set_target_properties(refrace-score PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

if(NOT REFRACE_BUILD_TESTS)
  return()
endif()
refrace_test(score SOURCES score_test.cpp)
target_link_libraries(score_test PRIVATE refrace_score)

# A test for each quick fault: it is found as an expected kind, and its twin is clean. The rest are
# for `make score`.
function(add_fault_tests manifest)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${manifest}")
  file(READ "${manifest}" faults)
  string(JSON count LENGTH "${faults}")
  math(EXPR last "${count} - 1")
  foreach(index RANGE ${last})
    string(JSON name GET "${faults}" ${index} name)
    string(JSON quick ERROR_VARIABLE not_marked GET "${faults}" ${index} quick)
    if(NOT quick)
      continue()
    endif()
    add_test(NAME fault.${name}
             COMMAND refrace-score ${name} --again --seeds 1 --executions 2000000
                     --twin-executions 10000 --dir "${CMAKE_CURRENT_BINARY_DIR}/runs")
    set_tests_properties(fault.${name} PROPERTIES TIMEOUT 1800
                         ENVIRONMENT "REFRACE_CACHE=${PROJECT_BINARY_DIR}/cache")
  endforeach()
endfunction()

add_fault_tests("${PROJECT_SOURCE_DIR}/targets/faults/adapters.json")
add_fault_tests("${PROJECT_SOURCE_DIR}/targets/faults/runtime.json")
