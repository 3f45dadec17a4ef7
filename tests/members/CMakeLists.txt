refrace_test(slots SOURCES exchanging_test.cpp guarding_test.cpp LAYERS tests)
add_dependencies(slots_test refrace)
refrace_lint_only(refrace_slot_adapters exchanging.cpp guarding.cpp)
