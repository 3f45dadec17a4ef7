# Tests of the whole command. Those of one layer sit beside it.
refrace_layer(tests DRIVER SOURCES support.cpp USES cli/base LIBRARIES GTest::gmock)
target_compile_definitions(refrace_tests PRIVATE REFRACE_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                           REFRACE_COMMAND="${PROJECT_BINARY_DIR}/bin/refrace")

file(GLOB adapters CONFIGURE_DEPENDS adapters/*.cpp)
refrace_lint_adapters(refrace_test_adapters ${adapters})
file(GLOB libraries CONFIGURE_DEPENDS adapters/*.c)
refrace_lint_only(refrace_test_libraries ${libraries})
target_compile_options(refrace_test_adapters PRIVATE -Wno-atomic-alignment)

add_subdirectory(building)
add_subdirectory(nightly)

refrace_test(command
  SOURCES audit_test.cpp check_test.cpp elusive_test.cpp explore_test.cpp
          files_test.cpp hooks_test.cpp impatient_test.cpp libstdcxx_test.cpp members_test.cpp newcomer_test.cpp
          failed_writes_test.cpp own_library_test.cpp released_test.cpp
          report_test.cpp sight_test.cpp supervision_test.cpp usage_test.cpp
  SUITES Each/Misbehaving Each/LibraryCalls Members Elusive Released OwnLibrary Libstdcxx Check Explore
         Sight
  LAYERS tests runtime_families cli/search)
add_dependencies(command_test refrace)
# A new build folder has no record of times, and a long test that starts last leaves a core idle.
set_tests_properties(command command.Each/Misbehaving command.Members command.Elusive
                     command.Released command.OwnLibrary PROPERTIES COST 60)
add_subdirectory(members)
add_subdirectory(declared)
add_subdirectory(testing)
add_subdirectory(verdicts)
add_subdirectory(reports)
add_subdirectory(proving)
if(NOT REFRACE_EXTENDED_TESTS)
  return()
endif()

refrace_test(extended
  SOURCES examples_test.cpp libraries_test.cpp package_test.cpp
          standalone_test.cpp
  SUITES Package Standalone Libraries
  LAYERS tests LABELS extended)
add_dependencies(extended_test refrace_installable)
target_compile_definitions(extended_test PRIVATE REFRACE_CC="${CMAKE_C_COMPILER}"
                           REFRACE_CXX="${CMAKE_CXX_COMPILER}"
                           REFRACE_WORK_DIR="${PROJECT_BINARY_DIR}/standalone")
set_tests_properties(extended.Package PROPERTIES COST 200)
add_subdirectory(outside)
