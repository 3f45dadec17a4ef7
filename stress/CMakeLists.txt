add_subdirectory(workload)
refrace_layer(stress
  SOURCES answers_job.cpp free_runner.cpp free_session.cpp jitter.cpp stress_job.cpp watchdog.cpp
  USES refrace_fuzz refrace_workload Boost::thread)
if(REFRACE_BUILD_TESTS)
  add_subdirectory(tests)
endif()
