refrace_layer(memory SOURCES access_table.cpp happens_before.cpp memory_model.cpp weak_memory.cpp
              USES program LIBRARIES refrace_api)
