add_subdirectory(families)
if(NOT REFRACE_BUILD_TESTS)
  return()
endif()

# refrace compiles adapters itself, on first use. They are here for the warnings and for clang-tidy.
add_library(refrace_runtime_adapters OBJECT EXCLUDE_FROM_ALL adapters/arc.cpp adapters/rc.cpp
            adapters/runtime.cpp tests/every_member.cpp)
target_compile_definitions(refrace_runtime_adapters PRIVATE REFRACE_VARIANT=LockFree)
target_link_libraries(refrace_runtime_adapters PRIVATE refrace_api refrace_warnings
                                                       refrace::runtime)

function(add_command_test name labels)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 1800 LABELS "${labels}"
                       ENVIRONMENT "REFRACE_CACHE=${PROJECT_BINARY_DIR}/cache")
endfunction()

# `programs` is a folder of corpus/runtime.
function(check_target target programs labels)
  set(check $<TARGET_FILE:refrace> check ${target} --seed 1 --jobs 1 --time 30m --out
            "${CMAKE_CURRENT_BINARY_DIR}/findings")
  add_command_test(${target}-fuzz "${labels}" ${check} --executions 12000)
  add_command_test(${target}-programs "${labels}" ${check} --executions 6000 --programs
                   "${PROJECT_SOURCE_DIR}/corpus/runtime/${programs}")
endfunction()

foreach(variant lockfree spinlock)
  check_target(runtime-${variant} objects "")
  check_target(arc-${variant} shared "")
  if(REFRACE_EXTENDED_TESTS)
    check_target(runtime-${variant}-shipped objects extended)
  endif()
endforeach()
check_target(rc shared "")
