# The compiler pass. It links no library of LLVM's: the compiler that loads it has them all.
add_library(refrace_pass MODULE plugin.cpp)
target_include_directories(refrace_pass PRIVATE .)
target_include_directories(refrace_pass SYSTEM PRIVATE "${REFRACE_LLVM_HEADERS}")
target_link_libraries(refrace_pass PRIVATE refrace_api refrace_warnings)
# An LLVM that was built without RTTI has no type information for ours to refer to.
target_compile_options(refrace_pass PRIVATE -O1 -fno-rtti -fno-exceptions -fvisibility=hidden)
set_target_properties(refrace_pass PROPERTIES PREFIX "" OUTPUT_NAME pass
                      LIBRARY_OUTPUT_DIRECTORY "${REFRACE_LIB_DIR}")

if(REFRACE_BUILD_TESTS AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  add_subdirectory(tests)
endif()
