refrace_test(verdicts SOURCES enough_test.cpp LAYERS tests)
add_dependencies(verdicts_test refrace)
refrace_lint_only(refrace_verdict_adapters demanding.cpp)
