refrace_test(building SOURCES arguments_test.cpp cache_test.cpp commands_test.cpp kept_build_test.cpp
             lack_of_room_test.cpp mistakes_test.cpp
             SUITES BuildCommands LAYERS tests cli/targets)
add_dependencies(building_test refrace)
# One folder down, as the command is, so that it finds the tracer in the same way.
set_target_properties(building_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
