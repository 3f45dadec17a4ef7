refrace_test(bench SOURCES comparison_test.cpp gate_test.cpp revision_test.cpp
             ../../cli/bench/amend.cpp ../../cli/bench/comparison.cpp ../../cli/bench/statistics.cpp
             LAYERS tests cli LIBRARIES nlohmann_json::nlohmann_json)
if(NOT REFRACE_EXTENDED_TESTS)
  return()
endif()
refrace_test(bench_extended SOURCES extended_test.cpp LAYERS tests cli
             LIBRARIES nlohmann_json::nlohmann_json LABELS extended)

# refrace compiles adapters itself, on first use. They are here for the warnings and for clang-tidy.
find_package(PkgConfig REQUIRED)
pkg_check_modules(gobject REQUIRED IMPORTED_TARGET gobject-2.0)
add_library(refrace_bench_adapters OBJECT ../adapters/glib_object.cpp ../adapters/runtime.cpp
            ../ratios/yardsticks.cpp slowed.cpp)
target_compile_definitions(refrace_bench_adapters PRIVATE REFRACE_VARIANT=LockFree)
target_compile_options(refrace_bench_adapters PRIVATE -O0)
target_link_libraries(refrace_bench_adapters PRIVATE refrace_bench_api refrace::runtime
                                                     PkgConfig::gobject)
