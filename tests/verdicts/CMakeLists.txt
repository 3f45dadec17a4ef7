refrace_test(verdicts
  SOURCES deferred_test.cpp enough_test.cpp kept_state_test.cpp room_test.cpp running.cpp
          stopped_test.cpp
  SUITES Deferred Room Stopped
  LAYERS tests)
add_dependencies(verdicts_test refrace)
refrace_lint_only(refrace_verdict_adapters demanding.cpp reclaimer.cpp remembering.cpp)
