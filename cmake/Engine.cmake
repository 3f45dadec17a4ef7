# Builds what `refrace` links each target with, into lib/refrace of the build folder.

# The engine as one object in which every symbol but those of engine.symbols is local, with its own
# copy of libstdc++. It then shares no inline or template function with the instrumented target, of
# which the linker would keep one copy for both, and has its own allocator.
function(refrace_link_engine)
  set(objects)
  foreach(layer IN LISTS ARGN)
    list(APPEND objects "$<TARGET_OBJECTS:${layer}>")
  endforeach()
  set(engine "${REFRACE_LIB_DIR}/engine.o")
  set(symbols "${PROJECT_SOURCE_DIR}/cmake/engine.symbols")
  execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-file-name=libstdc++.a
                  OUTPUT_VARIABLE libstdcxx OUTPUT_STRIP_TRAILING_WHITESPACE
                  COMMAND_ERROR_IS_FATAL ANY)
  add_custom_command(
    OUTPUT "${engine}"
    COMMAND "${REFRACE_LD}" -r --force-group-allocation --strip-debug -o engine-whole.o ${objects}
            "$<TARGET_FILE:Boost::thread>" "$<TARGET_FILE:Boost::context>" "${libstdcxx}"
    COMMAND "${REFRACE_OBJCOPY}" --wildcard "--keep-global-symbols=${symbols}" engine-whole.o
            "${engine}"
    DEPENDS ${ARGN} ${objects} "${symbols}"
    COMMENT "Linking the engine"
    COMMAND_EXPAND_LISTS VERBATIM)

  # A copy of TSan in which the functions that the hooks take over have the prefix `real`.
  set(renames)
  foreach(bits 8 16 32 64 128)
    foreach(operation load store exchange fetch_add fetch_sub fetch_and fetch_or fetch_xor
            fetch_nand compare_exchange_val compare_exchange_strong compare_exchange_weak)
      list(APPEND renames __tsan_atomic${bits}_${operation})
    endforeach()
  endforeach()
  list(APPEND renames __tsan_atomic_thread_fence __tsan_atomic_signal_fence __cxa_guard_acquire
       __cxa_guard_release __cxa_guard_abort)
  list(TRANSFORM renames REPLACE "(.+)" "--redefine-sym=\\1=real\\1")
  set(tsan "${REFRACE_LIB_DIR}/tsan.a")
  add_custom_command(
    OUTPUT "${tsan}"
    COMMAND "${REFRACE_OBJCOPY}" --strip-debug ${renames} "${REFRACE_TSAN}" "${tsan}"
    DEPENDS "${REFRACE_TSAN}"
    COMMENT "Renaming ThreadSanitizer's atomics"
    VERBATIM)
  add_custom_target(refrace_engine ALL DEPENDS "${engine}" "${tsan}")
endfunction()

function(refrace_find_sanitizer variable name)
  execute_process(
    COMMAND "${CMAKE_CXX_COMPILER}" --rtlib=compiler-rt -print-libgcc-file-name
    OUTPUT_VARIABLE builtins OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "libclang_rt.builtins" "libclang_rt.${name}" archive "${builtins}")
  if(NOT EXISTS "${archive}")
    message(FATAL_ERROR "${archive} is missing. On Debian it is in libclang-rt-19-dev.")
  endif()
  set(${variable} "${archive}" PARENT_SCOPE)
endfunction()

refrace_find_sanitizer(REFRACE_TSAN tsan)
refrace_find_sanitizer(REFRACE_TSAN_CXX tsan_cxx)
refrace_find_sanitizer(REFRACE_LIBFUZZER fuzzer_no_main)
find_program(REFRACE_LD NAMES ld.bfd REQUIRED)
find_program(REFRACE_OBJCOPY NAMES llvm-objcopy-19 llvm-objcopy REQUIRED)
find_program(REFRACE_SYMBOLIZER NAMES llvm-symbolizer-19 llvm-symbolizer REQUIRED)
