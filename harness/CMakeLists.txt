add_library(refrace_api INTERFACE)
target_include_directories(refrace_api INTERFACE api)

add_subdirectory(program)
add_subdirectory(model)
add_subdirectory(sched)
add_subdirectory(hooks)
add_subdirectory(exec)
add_subdirectory(families)
