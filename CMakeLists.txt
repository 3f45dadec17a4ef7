cmake_minimum_required(VERSION 3.25)
project(refrace VERSION 0.1.0 LANGUAGES C CXX)

if(NOT PROJECT_IS_TOP_LEVEL)
  include(cmake/Subproject.cmake)
  return()
endif()

if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  message(FATAL_ERROR "refrace needs clang. The runtime alone builds with g++ too: see runtime/.")
endif()
include(cmake/Pass.cmake)
if(NOT REFRACE_LLVM_HEADERS)
  message(FATAL_ERROR "refrace needs the headers of LLVM ${REFRACE_LLVM_MAJOR}, for its compiler pass. "
                      "On Debian they are in llvm-${REFRACE_LLVM_MAJOR}-dev.")
endif()
if(NOT EXISTS "${REFRACE_LLVM_HEADERS}/clang/AST/ASTConsumer.h")
  message(FATAL_ERROR "refrace needs the headers of clang ${REFRACE_LLVM_MAJOR}, to check adapters. "
                      "On Debian they are in libclang-${REFRACE_LLVM_MAJOR}-dev.")
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

option(REFRACE_BUILD_TESTS "Build the tests" ON)
option(REFRACE_EXTENDED_TESTS "Also build the tests of `make test-all`" OFF)

set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.81 REQUIRED COMPONENTS thread context)
find_package(benchmark REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
find_package(utf8cpp REQUIRED)
if(REFRACE_BUILD_TESTS)
  find_package(GTest REQUIRED)
  enable_testing()
endif()

add_library(refrace_warnings INTERFACE)
target_compile_options(refrace_warnings INTERFACE -Wall -Wextra -Werror
                       -Wno-missing-designated-field-initializers)

# The build folder has the layout of an installation, so the command finds its parts in one way.
set(REFRACE_LIB_DIR "${PROJECT_BINARY_DIR}/lib/refrace")
file(MAKE_DIRECTORY "${REFRACE_LIB_DIR}" "${PROJECT_BINARY_DIR}/share/refrace")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/harness/api" "${PROJECT_BINARY_DIR}/include" SYMBOLIC)
foreach(folder bench targets runtime)
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${folder}" "${PROJECT_BINARY_DIR}/share/refrace/${folder}"
       SYMBOLIC)
endforeach()

include(cmake/Precompiled.cmake)
include(cmake/Layers.cmake)
include(cmake/Tests.cmake)
include(cmake/Engine.cmake)

add_subdirectory(runtime)
add_subdirectory(harness)
add_subdirectory(targets)
add_subdirectory(fuzz)
add_subdirectory(stress)

refrace_link_engine(runtime_families fuzz stress)
add_subdirectory(cli)
add_dependencies(refrace refrace_pass refrace_spelling)
add_subdirectory(bench)
add_subdirectory(score)
if(REFRACE_BUILD_TESTS)
  add_subdirectory(tests)
  # These run programs, so they come after cli/base.
  add_subdirectory(harness/pages/tests)
  add_subdirectory(stress/tests)
  add_subdirectory(bench/tests)
  add_subdirectory(examples)
endif()
include(cmake/Install.cmake)
