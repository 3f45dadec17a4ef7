# refrace inside another project, through FetchContent or add_subdirectory. That project's compiler
# builds the runtime. The command needs clang 19 and flags of its own, so it is a separate build,
# which is made only if the project adds a check.
include("${CMAKE_CURRENT_LIST_DIR}/AddCheck.cmake")
add_subdirectory(runtime EXCLUDE_FROM_ALL)

add_library(refrace::api INTERFACE IMPORTED GLOBAL)
set_target_properties(refrace::api PROPERTIES INTERFACE_INCLUDE_DIRECTORIES
                      "${PROJECT_SOURCE_DIR}/harness/api")

function(refrace_add_command_build)
  include(ExternalProject)
  find_program(REFRACE_CLANG NAMES clang-19 clang REQUIRED)
  find_program(REFRACE_CLANGXX NAMES clang++-19 clang++ REQUIRED)
  cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
  set(build "${refrace_BINARY_DIR}/command")
  ExternalProject_Add(
    refrace_command
    SOURCE_DIR "${refrace_SOURCE_DIR}"
    BINARY_DIR "${build}"
    PREFIX "${refrace_BINARY_DIR}/steps"
    CMAKE_ARGS "-DCMAKE_C_COMPILER=${REFRACE_CLANG}" "-DCMAKE_CXX_COMPILER=${REFRACE_CLANGXX}"
               -DCMAKE_C_FLAGS= -DCMAKE_CXX_FLAGS= -DCMAKE_EXE_LINKER_FLAGS=
               -DCMAKE_BUILD_TYPE=Release -DREFRACE_BUILD_TESTS=OFF
    CMAKE_CACHE_ARGS "-DCMAKE_CXX_COMPILER_LAUNCHER:STRING=${CMAKE_CXX_COMPILER_LAUNCHER}"
    BUILD_COMMAND "${CMAKE_COMMAND}" --build . --parallel ${cores} --target refrace
    BUILD_ALWAYS TRUE
    INSTALL_COMMAND "")
  add_executable(refrace::refrace IMPORTED GLOBAL)
  set_target_properties(refrace::refrace PROPERTIES IMPORTED_LOCATION "${build}/bin/refrace")
endfunction()
