# Like the pass, it links nothing of clang's or LLVM's, and has no RTTI.
add_library(refrace_spelling MODULE plugin.cpp)
target_include_directories(refrace_spelling SYSTEM PRIVATE "${REFRACE_LLVM_HEADERS}")
target_link_libraries(refrace_spelling PRIVATE refrace_api refrace_warnings)
# It reads a few dozen names, so it is built for the speed of the build.
target_compile_options(refrace_spelling PRIVATE -O0 -fno-rtti -fno-exceptions)
set_target_properties(refrace_spelling PROPERTIES PREFIX "" OUTPUT_NAME spelling
                      LIBRARY_OUTPUT_DIRECTORY "${REFRACE_LIB_DIR}")
