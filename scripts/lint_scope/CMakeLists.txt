# Only `make lint` builds it.
add_library(refrace_lint_scope MODULE EXCLUDE_FROM_ALL plugin.cpp)
target_include_directories(refrace_lint_scope SYSTEM PRIVATE "${REFRACE_LLVM_HEADERS}")
target_link_libraries(refrace_lint_scope PRIVATE refrace_warnings)
target_compile_options(refrace_lint_scope PRIVATE -O0 -fno-rtti -fno-exceptions)
set_target_properties(refrace_lint_scope PROPERTIES PREFIX "" OUTPUT_NAME lint-scope
                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
