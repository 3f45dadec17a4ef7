refrace_layer(hooks SOURCES atomics.cpp large_atomics.cpp locks.cpp once.cpp private_memory.cpp
              process.cpp system_calls.cpp USES refrace_sched)
set_source_files_properties(private_memory.cpp PROPERTIES COMPILE_OPTIONS -fno-builtin)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  set_source_files_properties(atomics.cpp PROPERTIES COMPILE_OPTIONS -mcx16)
endif()
