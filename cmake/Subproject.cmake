# refrace inside another project, through FetchContent or add_subdirectory. That project's compiler
# builds the runtime. The command needs clang and flags of its own, so it is a separate build,
# which is made only if the project adds a check, a night or a bench.
set(REFRACE_PREFIX "" CACHE PATH "An installation of refrace to use in place of this copy")
if(REFRACE_PREFIX)
  # Under another name, since FetchContent may have pointed `refrace` back at this copy.
  set(CMAKE_FIND_PACKAGE_TARGETS_GLOBAL ON)
  find_package(refrace_installed REQUIRED CONFIGS refrace-config.cmake NO_DEFAULT_PATH
               PATHS "${REFRACE_PREFIX}/lib/cmake/refrace")
  set(REFRACE_PASS "${REFRACE_PASS}" CACHE INTERNAL "")
  return()
endif()

include("${CMAKE_CURRENT_LIST_DIR}/AddCheck.cmake")
add_subdirectory(runtime EXCLUDE_FROM_ALL)

add_library(refrace::api INTERFACE IMPORTED GLOBAL)
set_target_properties(refrace::api PROPERTIES INTERFACE_INCLUDE_DIRECTORIES
                      "${PROJECT_SOURCE_DIR}/harness/api")

# Takes a clang++ only if it has its own and LLVM's headers, and its linker, beside it.
function(refrace_is_complete_clang result compiler)
  file(REAL_PATH "${compiler}" compiler)
  cmake_path(GET compiler PARENT_PATH programs)
  if(NOT EXISTS "${programs}/../include/llvm/Pass.h" OR NOT EXISTS "${programs}/ld.lld"
     OR NOT EXISTS "${programs}/../include/clang/AST/ASTConsumer.h")
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

# The newest of Debian's, or else the one on the PATH.
function(refrace_find_clang)
  file(GLOB folders /usr/lib/llvm-*/bin)
  list(SORT folders COMPARE NATURAL ORDER DESCENDING)
  find_program(REFRACE_CLANGXX clang++ HINTS ${folders} VALIDATOR refrace_is_complete_clang)
  if(NOT REFRACE_CLANGXX)
    message(FATAL_ERROR "refrace needs a clang with lld and its headers: on Debian, clang-N, lld-N, "
                        "llvm-N-dev and libclang-N-dev. To name one, set REFRACE_CLANGXX.")
  endif()
  string(REGEX REPLACE "clang\\+\\+([^/]*)$" "clang\\1" clang "${REFRACE_CLANGXX}")
  set(REFRACE_CLANG "${clang}" CACHE FILEPATH "The C compiler that goes with REFRACE_CLANGXX")
endfunction()

function(refrace_add_command_build)
  include(ExternalProject)
  refrace_find_clang()
  if(CMAKE_GENERATOR MATCHES Ninja)
    set(generator Ninja)
    set(builder "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/nested-ninja.sh" "${CMAKE_MAKE_PROGRAM}")
  else()
    # Spelt so, it shares the job server of the make that runs it.
    set(generator "${CMAKE_GENERATOR}")
    set(builder "$(MAKE)")
  endif()
  set(build "${refrace_BINARY_DIR}/command")
  ExternalProject_Add(
    refrace_command
    SOURCE_DIR "${refrace_SOURCE_DIR}"
    BINARY_DIR "${build}"
    PREFIX "${refrace_BINARY_DIR}/steps"
    CMAKE_GENERATOR "${generator}"
    CMAKE_ARGS "-DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}"
               "-DCMAKE_C_COMPILER=${REFRACE_CLANG}" "-DCMAKE_CXX_COMPILER=${REFRACE_CLANGXX}"
               -DCMAKE_C_FLAGS= -DCMAKE_CXX_FLAGS= -DCMAKE_EXE_LINKER_FLAGS=
               -DCMAKE_BUILD_TYPE=Release -DREFRACE_BUILD_TESTS=OFF
    CMAKE_CACHE_ARGS "-DCMAKE_C_COMPILER_LAUNCHER:STRING=${CMAKE_C_COMPILER_LAUNCHER}"
                     "-DCMAKE_CXX_COMPILER_LAUNCHER:STRING=${CMAKE_CXX_COMPILER_LAUNCHER}"
    BUILD_COMMAND ${builder} refrace
    BUILD_ALWAYS TRUE
    USES_TERMINAL_BUILD TRUE
    INSTALL_COMMAND "")
  add_executable(refrace::refrace IMPORTED GLOBAL)
  set_target_properties(refrace::refrace PROPERTIES IMPORTED_LOCATION "${build}/bin/refrace")
  set(REFRACE_PASS "${build}/lib/refrace/pass.so" CACHE INTERNAL "")
  add_library(refrace::pass MODULE IMPORTED GLOBAL)
  set_target_properties(refrace::pass PROPERTIES IMPORTED_LOCATION "${REFRACE_PASS}")
  add_dependencies(refrace::pass refrace_command)
endfunction()
