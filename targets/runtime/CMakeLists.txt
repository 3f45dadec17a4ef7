add_subdirectory(families)
if(NOT REFRACE_BUILD_TESTS)
  return()
endif()

refrace_lint_only(refrace_runtime_adapters adapters/arc.cpp adapters/rc.cpp adapters/runtime.cpp
                  tests/every_member.cpp)
target_compile_definitions(refrace_runtime_adapters PRIVATE REFRACE_VARIANT=LockFree)
target_link_libraries(refrace_runtime_adapters PRIVATE refrace::objc_lockfree)
target_include_directories(refrace_runtime_adapters PRIVATE "${PROJECT_SOURCE_DIR}/runtime/objc")

# `programs` is a folder of corpus/runtime.
function(check_target target programs labels)
  set(check $<TARGET_FILE:refrace> check ${target} --seed 1 --jobs 1 --time 30m --out
            "${CMAKE_CURRENT_BINARY_DIR}/findings")
  refrace_command_test(${target}-fuzz "${labels}" ${check} --executions 12000)
  refrace_command_test(${target}-programs "${labels}" ${check} --executions 6000 --programs
                   "${PROJECT_SOURCE_DIR}/corpus/runtime/${programs}")
  # They take turns, so that only the first compiles the target.
  set_tests_properties(${target}-fuzz ${target}-programs PROPERTIES RESOURCE_LOCK ${target})
endfunction()

foreach(variant lockfree spinlock)
  check_target(runtime-${variant} objects "")
  check_target(arc-${variant} shared "")
  if(REFRACE_EXTENDED_TESTS)
    check_target(runtime-${variant}-shipped objects extended)
  endif()
endforeach()
check_target(rc shared "")
