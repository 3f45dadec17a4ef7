refrace_layer(cli/workers DRIVER SOURCES atomic_sites.cpp built_target.cpp debugger.cpp examine.cpp
              instrumentation.cpp symbolizer.cpp worker.cpp
              USES cli/targets report)
