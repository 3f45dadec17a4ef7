refrace_layer(fuzz SOURCES explore.cpp fuzz.cpp fuzzer.cpp job.cpp main.cpp session.cpp trial.cpp
              weakened_orders.cpp
              USES refrace_exec refrace_hooks)
