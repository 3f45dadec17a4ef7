# What `refrace bench` links a target with: once to time it, and once to count its atomics.
add_library(refrace_bench_runner OBJECT runner/runner.cpp)
add_library(refrace_bench_timer STATIC runner/timer.cpp $<TARGET_OBJECTS:refrace_bench_runner>)
add_library(refrace_bench_counter STATIC runner/counter.cpp runner/hooks.cpp runner/large_atomics.cpp
            $<TARGET_OBJECTS:refrace_bench_runner>)
target_link_libraries(refrace_bench_timer PRIVATE benchmark::benchmark)
target_compile_options(refrace_bench_counter PRIVATE -Wno-atomic-alignment -fno-builtin)
foreach(part runner timer counter)
  target_link_libraries(refrace_bench_${part} PRIVATE refrace_api refrace_warnings)
  # The loops that are measured are the target's own, so these are built for the speed of the build.
  target_compile_options(refrace_bench_${part} PRIVATE -O0)
  set_target_properties(refrace_bench_${part} PROPERTIES POSITION_INDEPENDENT_CODE ON
                        ARCHIVE_OUTPUT_DIRECTORY "${REFRACE_LIB_DIR}")
endforeach()
add_dependencies(refrace refrace_bench_timer refrace_bench_counter)

add_subdirectory(ratios)
