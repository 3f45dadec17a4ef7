# Tests of the whole command. Those of one layer sit beside it.
refrace_layer(tests SOURCES support.cpp USES refrace_cli GTest::gmock)
target_compile_definitions(refrace_tests PRIVATE REFRACE_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                           REFRACE_COMMAND="${PROJECT_BINARY_DIR}/bin/refrace")
target_compile_options(refrace_tests PRIVATE -O0)
add_dependencies(refrace_tests refrace)

refrace_test(check SOURCES check_test.cpp report_test.cpp usage_test.cpp
             LAYERS tests cli LIBRARIES nlohmann_json::nlohmann_json)
refrace_test(supervision SOURCES supervision_test.cpp hooks_test.cpp LAYERS tests cli)
refrace_test(explore SOURCES audit_test.cpp explore_test.cpp
             LAYERS tests cli LIBRARIES nlohmann_json::nlohmann_json)

# refrace compiles these itself. They are here for the warnings and for clang-tidy.
add_library(refrace_test_adapters OBJECT adapters/counted.cpp adapters/every_atomic.cpp
            adapters/every_lock.cpp adapters/misbehaving.cpp adapters/ordered.cpp)
target_link_libraries(refrace_test_adapters PRIVATE refrace_api refrace_warnings)
target_compile_options(refrace_test_adapters PRIVATE -O0 -Wno-atomic-alignment)

refrace_test(members SOURCES elusive_test.cpp members_test.cpp LAYERS tests cli)
target_sources(refrace_test_adapters PRIVATE adapters/calls_back.cpp adapters/two_words.cpp
               adapters/elusive.cpp adapters/unusual.cpp)
if(REFRACE_EXTENDED_TESTS)
  refrace_test(libraries SOURCES libraries_test.cpp LAYERS tests cli LABELS extended)
endif()

refrace_test(own_library SOURCES build_cache_test.cpp newcomer_test.cpp own_library_test.cpp
             ../cli/build_cache.cpp ../cli/terminal.cpp ../harness/report/layout.cpp LAYERS tests cli)
target_include_directories(own_library_test PRIVATE "${PROJECT_BINARY_DIR}/layers/report")
if(REFRACE_EXTENDED_TESTS)
  refrace_test(package SOURCES package_test.cpp LAYERS tests cli LABELS extended)
  add_dependencies(package_test refrace_installable)
endif()

if(REFRACE_EXTENDED_TESTS)
  refrace_test(standalone SOURCES standalone_test.cpp LAYERS tests cli LABELS extended)
  target_compile_definitions(standalone_test PRIVATE REFRACE_CC="${CMAKE_C_COMPILER}"
                             REFRACE_CXX="${CMAKE_CXX_COMPILER}"
                             REFRACE_WORK_DIR="${PROJECT_BINARY_DIR}/standalone")
endif()

target_sources(refrace_test_adapters PRIVATE adapters/costly.cpp adapters/switchable.cpp)
refrace_test(nightly SOURCES files_test.cpp nightly_test.cpp nightly_verdict_test.cpp
             ../cli/nightly/time_share.cpp LAYERS tests cli LIBRARIES nlohmann_json::nlohmann_json)
if(REFRACE_EXTENDED_TESTS)
  refrace_test(nightly_hardship SOURCES nightly_hardship_test.cpp
               LAYERS tests cli LIBRARIES nlohmann_json::nlohmann_json LABELS extended)
endif()

# A new build folder has no record of times, and a long test that starts last leaves a core idle.
set_tests_properties(check members nightly own_library supervision PROPERTIES COST 60)
if(REFRACE_EXTENDED_TESTS)
  set_tests_properties(nightly_hardship package standalone PROPERTIES COST 200)
endif()
