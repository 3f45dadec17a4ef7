# Each example is a project of its own.
refrace_lint_only(refrace_examples c_library/adapter.cpp c_library/src/blob.c c_library/src/count.c
                  aba_queue/adapter.cpp flaky_test/ticket_test.cpp treiber_stack/adapter.cpp
                  ../targets/first_adapter.cpp ../targets/first_container.cpp)
target_include_directories(refrace_examples PRIVATE c_library/include)

file(GLOB objc_examples CONFIGURE_DEPENDS objc/*.m)
set_source_files_properties(${objc_examples} PROPERTIES LANGUAGE C COMPILE_OPTIONS "-x;objective-c")
refrace_lint_only(refrace_objc_examples ${objc_examples})
target_link_libraries(refrace_objc_examples PRIVATE refrace::objc_lockfree)
target_compile_options(refrace_objc_examples PRIVATE -fobjc-arc -fobjc-runtime=gnustep-1.9 -fblocks -UNDEBUG)
