refrace_test(declared SOURCES commands_test.cpp verdicts_test.cpp SUITES Declared LAYERS tests)
add_dependencies(declared_test refrace)
refrace_lint_adapters(refrace_declared_adapters own_oracle.cpp with_reference.cpp)
