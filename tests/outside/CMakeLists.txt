# refrace from the side of another project, which is in project/.
find_package(yaml-cpp REQUIRED)
refrace_test(outside SOURCES cmake_test.cpp nights_test.cpp readings.cpp runner.cpp truth.cpp
             SUITES Nights LAYERS tests LABELS extended)
target_link_libraries(outside_test PRIVATE pugixml::pugixml yaml-cpp)
add_dependencies(outside_test refrace_installable)
set_tests_properties(outside.Nights PROPERTIES COST 150)

refrace_lint_only(refrace_outside_project project/adapter.cpp project/src/counts.c)
target_include_directories(refrace_outside_project PRIVATE project/include)
