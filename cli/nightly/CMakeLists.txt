refrace_layer(cli/nightly DRIVER SOURCES bench_gate.cpp budget.cpp finding_tracker.cpp
              fuzz_worker.cpp fuzzing.cpp minimise.cpp night.cpp night_target.cpp
              USES cli/campaign cli/bench)
