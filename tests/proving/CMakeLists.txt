refrace_lint_only(refrace_proving_subjects pointer.cpp threads.cpp)
target_compile_options(refrace_proving_subjects PRIVATE -UNDEBUG)
refrace_test(proving SOURCES prove_test.cpp LAYERS tests)
add_dependencies(proving_test refrace)
