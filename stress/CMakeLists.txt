add_subdirectory(workload)
refrace_layer(stress
  SOURCES answers_job.cpp free_runner.cpp free_session.cpp jitter.cpp stress_job.cpp watchdog.cpp
  USES worker generate workload LIBRARIES Boost::thread)
