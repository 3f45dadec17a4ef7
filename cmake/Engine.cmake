# Builds what `refrace` links each target with, into lib/refrace of the build folder.

include("${CMAKE_CURRENT_LIST_DIR}/Seal.cmake")

function(refrace_link_engine)
  set(engine "${REFRACE_LIB_DIR}/engine.o")
  refrace_objects_of(objects ${ARGN})
  refrace_seal("${engine}" ${objects})

  # A copy of TSan in which the functions that the hooks take over have the prefix `real`.
  set(renames)
  foreach(bits 8 16 32 64 128)
    foreach(operation load store exchange fetch_add fetch_sub fetch_and fetch_or fetch_xor
            fetch_nand compare_exchange_val compare_exchange_strong compare_exchange_weak)
      list(APPEND renames __tsan_atomic${bits}_${operation})
    endforeach()
  endforeach()
  list(APPEND renames __tsan_atomic_thread_fence __tsan_atomic_signal_fence __tsan_init
       __cxa_guard_acquire __cxa_guard_release __cxa_guard_abort)
  list(TRANSFORM renames REPLACE "(.+)" "--redefine-sym=\\1=real\\1")
  add_library(refrace_after_tsan OBJECT "${PROJECT_SOURCE_DIR}/harness/sched/after_tsan.c")
  target_link_libraries(refrace_after_tsan PRIVATE refrace_warnings)
  set(tsan "${REFRACE_LIB_DIR}/tsan.a")
  add_custom_command(
    OUTPUT "${tsan}"
    COMMAND "${REFRACE_OBJCOPY}" --strip-debug ${renames} "${REFRACE_TSAN}" "${tsan}"
    COMMAND "${CMAKE_AR}" qs "${tsan}" "$<TARGET_OBJECTS:refrace_after_tsan>"
    DEPENDS "${REFRACE_TSAN}" refrace_after_tsan "$<TARGET_OBJECTS:refrace_after_tsan>"
    COMMENT "Renaming ThreadSanitizer's atomics"
    VERBATIM)

  # A copy of libFuzzer that the sanitizers do not tell of the target's string comparisons. It would
  # note them in a table of its own from any thread, which TSan reports as the target's race.
  set(fuzzer "${REFRACE_LIB_DIR}/fuzzer.a")
  add_custom_command(
    OUTPUT "${fuzzer}"
    COMMAND "${REFRACE_OBJCOPY}" --strip-debug --wildcard
            "--localize-symbol=__sanitizer_weak_hook_*" "${REFRACE_LIBFUZZER}" "${fuzzer}"
    DEPENDS "${REFRACE_LIBFUZZER}"
    COMMENT "Hiding libFuzzer's hooks"
    VERBATIM)
  add_custom_target(refrace_engine ALL DEPENDS "${engine}" "${tsan}" "${fuzzer}")
endfunction()

function(refrace_find_sanitizer variable name)
  execute_process(
    COMMAND "${CMAKE_CXX_COMPILER}" --rtlib=compiler-rt -print-libgcc-file-name
    OUTPUT_VARIABLE builtins OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "libclang_rt.builtins" "libclang_rt.${name}" archive "${builtins}")
  if(NOT EXISTS "${archive}")
    message(FATAL_ERROR
      "${archive} is missing. On Debian it is in libclang-rt-${REFRACE_LLVM_MAJOR}-dev.")
  endif()
  set(${variable} "${archive}" PARENT_SCOPE)
endfunction()

refrace_find_sanitizer(REFRACE_TSAN tsan)
refrace_find_sanitizer(REFRACE_TSAN_CXX tsan_cxx)
refrace_find_sanitizer(REFRACE_LIBFUZZER fuzzer_no_main)
refrace_find_llvm_tool(REFRACE_SYMBOLIZER llvm-symbolizer)
refrace_find_llvm_tool(REFRACE_OBJDUMP llvm-objdump)
refrace_find_llvm_tool(REFRACE_NM llvm-nm)
