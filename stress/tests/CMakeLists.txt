refrace_test(stress SOURCES stress_test.cpp workload_test.cpp LAYERS tests families workload)
refrace_lint_only(refrace_stress_adapter planted.cpp)
