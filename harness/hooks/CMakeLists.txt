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
  refrace_test(litmus SOURCES tests/axioms.cpp tests/litmus_test.cpp tests/machine.cpp
               tests/synchronisation_test.cpp LAYERS hooks)
  # As in the memory profile, atomics become calls to the hooks.
  set_source_files_properties(tests/litmus_test.cpp tests/synchronisation_test.cpp PROPERTIES
    SKIP_PRECOMPILE_HEADERS ON
    COMPILE_OPTIONS "-Xclang;-fsanitize=thread;-mllvm;-tsan-instrument-memory-accesses=0;-mllvm;\
-tsan-instrument-func-entry-exit=0;-mllvm;-tsan-instrument-memintrinsics=0;\
-include;${PROJECT_SOURCE_DIR}/harness/api/refrace/detail/spurious_cas.h")
endif()
