refrace_layer(memory SOURCES access_table.cpp happens_before.cpp memory_model.cpp weak_memory.cpp
              wide_accesses.cpp USES program LIBRARIES refrace_api)
refrace_test(race_check SOURCES tests/brute_force.cpp tests/race_check_test.cpp LAYERS memory)
