refrace_test(stress SOURCES stress_test.cpp LAYERS tests cli LIBRARIES nlohmann_json::nlohmann_json)
refrace_test(workload SOURCES workload_test.cpp LAYERS program model sched exec families workload)

# refrace compiles this itself. It is here for the warnings and for clang-tidy.
add_library(refrace_stress_adapter OBJECT planted.cpp)
target_link_libraries(refrace_stress_adapter PRIVATE refrace_api refrace_warnings)
target_compile_options(refrace_stress_adapter PRIVATE -O0)
