refrace_layer(fuzz SOURCES explore.cpp fuzz.cpp fuzzer.cpp job.cpp main.cpp session.cpp trial.cpp
              weakened_orders.cpp
              USES refrace_exec refrace_hooks)

# The project in standalone/ completes this. In ours it is only for clang-tidy.
add_library(refrace_standalone OBJECT EXCLUDE_FROM_ALL standalone/alarm.cpp standalone/entry.cpp)
target_include_directories(refrace_standalone PRIVATE "${PROJECT_BINARY_DIR}/layers/fuzz")
target_link_libraries(refrace_standalone PRIVATE refrace_exec refrace_hooks refrace_warnings)
target_compile_options(refrace_standalone PRIVATE -fno-omit-frame-pointer -fno-threadsafe-statics)
