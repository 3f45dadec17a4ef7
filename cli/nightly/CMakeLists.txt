refrace_layer(cli/nightly DRIVER SOURCES bench_gate.cpp budget.cpp checkout.cpp diagnosis.cpp
              finding_tracker.cpp fuzz_worker.cpp fuzzing.cpp minimise.cpp night.cpp night_target.cpp
              recheck.cpp searches.cpp target_findings.cpp test_night.cpp test_tracker.cpp
              USES cli/campaign cli/testing)
