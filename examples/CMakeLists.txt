# Each example is a project of its own. They are here for the warnings and for clang-tidy.
add_library(refrace_examples OBJECT c_library/adapter.cpp c_library/src/blob.c c_library/src/count.c
            ../targets/first_adapter.cpp)
target_include_directories(refrace_examples PRIVATE c_library/include)
target_link_libraries(refrace_examples PRIVATE refrace_api refrace_warnings)
target_compile_options(refrace_examples PRIVATE -O0)
