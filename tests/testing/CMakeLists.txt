refrace_test(testing SOURCES google_test.cpp habits_test.cpp own_threads_test.cpp SUITES Habits
             LAYERS tests)
add_dependencies(testing_test refrace)
refrace_lint_adapters(refrace_threaded_adapters own_threads.cpp served_counter.cpp)
refrace_lint_only(refrace_users_tests google_habits.cpp habits.cpp)
target_compile_options(refrace_users_tests PRIVATE -UNDEBUG)
