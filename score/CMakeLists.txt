refrace_layer(score DRIVER SOURCES cells.cpp fault.cpp measure.cpp plant.cpp replace.cpp result.cpp
              runner.cpp table.cpp USES cli/base)
target_compile_definitions(refrace_score PUBLIC REFRACE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

add_executable(refrace-score main.cpp)
refrace_link_layers(refrace-score score)
refrace_use_precompiled(refrace-score driver)
target_link_libraries(refrace-score PRIVATE CLI11::CLI11)
set_target_properties(refrace-score PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

add_subdirectory(suite)

if(NOT REFRACE_BUILD_TESTS)
  return()
endif()
refrace_test(score SOURCES score_test.cpp LAYERS score)

# Each fault is found within its bound, as an expected kind, and its twin is clean. Tests of one
# built-in target take turns, so that only the first compiles it.
function(add_fault_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "LABEL" "FAULTS;TARGETS")
  refrace_command_test(${name} "${test_LABEL}" refrace-score ${test_FAULTS} --bounded --again
                       --seeds 1 --dir "${CMAKE_CURRENT_BINARY_DIR}/runs")
  list(REMOVE_DUPLICATES test_TARGETS)
  list(TRANSFORM test_TARGETS PREPEND planted-)
  set_tests_properties(${name} PROPERTIES RESOURCE_LOCK "${test_TARGETS}")
endfunction()

# A twin runs for as long as the greatest bound of its faults, so slower ones are for `make score`.
set(greatest_tested_median 4000)

foreach(list IN ITEMS adapters containers runtime)
  set(manifest "${PROJECT_SOURCE_DIR}/targets/faults/${list}.json")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${manifest}")
  file(READ "${manifest}" faults)
  string(JSON count LENGTH "${faults}")
  math(EXPR last "${count} - 1")
  foreach(index RANGE ${last})
    string(JSON fault GET "${faults}" ${index})
    foreach(key IN ITEMS name target container quick programs median)
      string(JSON ${key} ERROR_VARIABLE absent GET "${fault}" ${key})
      if(absent)
        set(${key} "")
      endif()
    endforeach()
    if(quick)
      add_fault_test(fault.${name} FAULTS ${name} TARGETS ${target} ${container})
    elseif(programs)
      list(APPEND oracle_faults ${name})
      list(APPEND oracle_targets ${target})
    elseif(target AND median LESS_EQUAL greatest_tested_median)
      list(APPEND searched_targets ${target})
      list(APPEND faults_of_${target} ${name})
    endif()
  endforeach()
endforeach()

if(REFRACE_EXTENDED_TESTS)
  add_fault_test(runtime-oracles FAULTS ${oracle_faults} TARGETS ${oracle_targets} LABEL extended)
  # One test for each target, since its faults share a twin.
  list(REMOVE_DUPLICATES searched_targets)
  foreach(target IN LISTS searched_targets)
    add_fault_test(faults.${target} FAULTS ${faults_of_${target}} TARGETS ${target} LABEL extended)
  endforeach()
endif()
