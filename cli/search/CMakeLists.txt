refrace_layer(cli/search DRIVER SOURCES accept_list.cpp compare_targets.cpp complete.cpp enough.cpp
              older_reproducer.cpp options.cpp reproducer.cpp search.cpp second_opinion.cpp
              stress_triage.cpp triage.cpp
              USES cli/workers generate shrink workload)
