refrace_layer(fuzz SOURCES fuzz.cpp job.cpp main.cpp session.cpp trial.cpp
              USES refrace_exec refrace_hooks)
