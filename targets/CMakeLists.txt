# refrace compiles adapters itself, on first use. They are here for the warnings and for clang-tidy.
if(REFRACE_BUILD_TESTS)
  add_library(refrace_std_adapters OBJECT libraries/std_atomic_shared_ptr.cpp
              libraries/std_shared_ptr.cpp)
  target_link_libraries(refrace_std_adapters PRIVATE refrace_api refrace_warnings)
endif()

add_subdirectory(faults)
add_subdirectory(runtime)
