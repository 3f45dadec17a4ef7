refrace_test(bench SOURCES comparison_test.cpp gate_test.cpp revision_test.cpp LAYERS tests cli/bench)
if(NOT REFRACE_EXTENDED_TESTS)
  return()
endif()
refrace_test(bench_extended SOURCES extended_test.cpp LAYERS tests LABELS extended)

find_package(PkgConfig REQUIRED)
pkg_check_modules(gobject REQUIRED IMPORTED_TARGET gobject-2.0)
refrace_lint_only(refrace_bench_adapters ../adapters/glib_object.cpp ../adapters/runtime.cpp
                  ../ratios/yardsticks.cpp slowed.cpp wide.cpp)
target_compile_options(refrace_bench_adapters PRIVATE -Wno-atomic-alignment)
target_compile_definitions(refrace_bench_adapters PRIVATE REFRACE_BENCH REFRACE_VARIANT=LockFree)
target_link_libraries(refrace_bench_adapters PRIVATE refrace::runtime PkgConfig::gobject)
