# Each example is a project of its own.
refrace_lint_only(refrace_examples c_library/adapter.cpp c_library/src/blob.c c_library/src/count.c
                  aba_queue/adapter.cpp flaky_test/ticket_test.cpp treiber_stack/adapter.cpp
                  ../targets/first_adapter.cpp ../targets/first_container.cpp)
target_include_directories(refrace_examples PRIVATE c_library/include)
