refrace_lint_adapters(refrace_proving_subjects pointer.cpp threads.cpp)
refrace_test(proving SOURCES prove_test.cpp LAYERS tests)
add_dependencies(proving_test refrace)
