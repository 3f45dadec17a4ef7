refrace_layer(cli/bench DRIVER SOURCES baseline.cpp comparison.cpp executables.cpp measure.cpp
              revision.cpp statistics.cpp tables.cpp
              USES cli/targets)
