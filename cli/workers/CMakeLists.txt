refrace_layer(cli/workers DRIVER SOURCES activity.cpp atomic_sites.cpp
              built_target.cpp debugger.cpp examine.cpp
              foreign_code.cpp instrumentation.cpp symbolizer.cpp test_ends.cpp unseen_notes.cpp worker.cpp
              USES cli/targets report)
