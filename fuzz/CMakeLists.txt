refrace_layer(fuzz SOURCES feature_corpus.cpp features.cpp fuzz_job.cpp fuzzer.cpp USES worker generate)

# The project in standalone/ completes this. In ours it is only for `make lint`.
add_library(refrace_standalone OBJECT EXCLUDE_FROM_ALL standalone/alarm.cpp standalone/entry.cpp)
target_link_libraries(refrace_standalone PRIVATE refrace_fuzz refrace_warnings)
target_compile_options(refrace_standalone PRIVATE -fno-omit-frame-pointer -fno-threadsafe-statics)
