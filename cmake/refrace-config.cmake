# What find_package(refrace) reads. The runtime is a package of its own, beside this one.
include("${CMAKE_CURRENT_LIST_DIR}/../refrace_runtime/refrace_runtime-config.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/refrace-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/AddCheck.cmake")

if(NOT TARGET refrace::api)
  get_filename_component(refrace_headers "${CMAKE_CURRENT_LIST_DIR}/../../../include" ABSOLUTE)
  add_library(refrace::api INTERFACE IMPORTED)
  set_target_properties(refrace::api PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${refrace_headers}")
  unset(refrace_headers)
endif()

# For -fpass-plugin, of the clang that built refrace.
get_filename_component(REFRACE_PASS "${CMAKE_CURRENT_LIST_DIR}/../../refrace/pass.so" ABSOLUTE)
if(NOT TARGET refrace::pass)
  add_library(refrace::pass MODULE IMPORTED)
  set_target_properties(refrace::pass PROPERTIES IMPORTED_LOCATION "${REFRACE_PASS}")
endif()
