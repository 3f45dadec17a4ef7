# Apart, since a file that defines a function of libc must not see the others call it.
refrace_layer(hooks APART USES sched SOURCES
  annotations.cpp atomics.cpp heap_reuse.cpp large_atomics.cpp new_blocks.cpp plain_accesses.cpp
  private_memory.cpp process.cpp steady_heap.cpp stock_atomics.cpp unseen_code.cpp

  kernel/descriptors.cpp kernel/futex.cpp kernel/futex_pi.cpp kernel/polling.cpp
  kernel/randomness.cpp kernel/remote_fences.cpp kernel/signal_state.cpp kernel/signals.cpp
  kernel/sleeps.cpp kernel/system_call.cpp kernel/time.cpp kernel/timers.cpp kernel/transfers.cpp
  locks/barriers.cpp locks/conditions.cpp locks/held_locks.cpp locks/mutexes.cpp locks/once.cpp
  locks/rwlocks.cpp locks/semaphores.cpp locks/spin_locks.cpp locks/streams.cpp
  runtimes/counts.cpp runtimes/globals.cpp runtimes/libcxx.cpp runtimes/statics.cpp
  threads/destructors.cpp threads/threads.cpp)
set_source_files_properties(private_memory.cpp PROPERTIES COMPILE_OPTIONS -fno-builtin)
set_source_files_properties(atomics.cpp private_memory.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  set_source_files_properties(atomics.cpp PROPERTIES COMPILE_OPTIONS -mcx16)
endif()

if(REFRACE_BUILD_TESTS)
  refrace_test(litmus SOURCES tests/axioms.cpp tests/instructions.cpp tests/litmus.cpp
               tests/litmus_test.cpp tests/machine.cpp tests/race_rules_test.cpp
               tests/random_programs.cpp tests/reduction_test.cpp
               tests/synchronisation_test.cpp LAYERS hooks proof SUITES X86 Reduced)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    target_sources(litmus_test PRIVATE tests/store_buffers.cpp tests/x86_test.cpp)
  endif()
  refrace_use_pass(litmus_test tests/instructions.cpp tests/race_rules_test.cpp
                   tests/random_programs.cpp tests/synchronisation_test.cpp)
  set_source_files_properties(tests/race_rules_test.cpp PROPERTIES COMPILE_FLAGS -Wno-atomic-alignment)
  # As a complete search has it: see recipe_of_worker().
  set_source_files_properties(tests/random_programs.cpp PROPERTIES
                              COMPILE_FLAGS "-O1 -mllvm -rotation-max-header-size=0")
  add_subdirectory(tests/primitives)
endif()
