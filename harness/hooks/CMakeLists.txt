# Apart, since a file that defines a function of libc must not see the others call it.
refrace_layer(hooks APART USES sched SOURCES
  annotations.cpp atomics.cpp heap_reuse.cpp large_atomics.cpp plain_accesses.cpp
  private_memory.cpp process.cpp stock_atomics.cpp unseen_code.cpp

  locks.cpp once.cpp system_calls.cpp)
set_source_files_properties(private_memory.cpp PROPERTIES COMPILE_OPTIONS -fno-builtin)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  set_source_files_properties(atomics.cpp PROPERTIES COMPILE_OPTIONS -mcx16)
endif()

if(REFRACE_BUILD_TESTS)
  refrace_test(litmus SOURCES tests/axioms.cpp tests/instructions.cpp tests/litmus.cpp
               tests/litmus_test.cpp tests/machine.cpp tests/race_rules_test.cpp
               tests/synchronisation_test.cpp LAYERS hooks SUITES X86)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    target_sources(litmus_test PRIVATE tests/store_buffers.cpp tests/x86_test.cpp)
  endif()
  refrace_use_pass(litmus_test tests/instructions.cpp tests/race_rules_test.cpp
                   tests/synchronisation_test.cpp)
  set_source_files_properties(tests/race_rules_test.cpp PROPERTIES COMPILE_FLAGS -Wno-atomic-alignment)
endif()
