# A project of its own, which build-fuzzer.sh builds with a fuzzing service's compiler. It makes
# standalone.o and flags.txt, and needs only Boost. With LLVM's headers it can make pass.so too.
cmake_minimum_required(VERSION 3.25)
project(refrace_standalone LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.81 REQUIRED COMPONENTS thread context)

set(root "${PROJECT_SOURCE_DIR}/../..")
include("${root}/cmake/Layers.cmake")
include("${root}/cmake/Pass.cmake")
include("${root}/cmake/Seal.cmake")
include("${root}/cmake/Tests.cmake")
# The service chooses the compiler, and a new warning of its must not stop the fuzzing.
add_library(refrace_warnings INTERFACE)
add_library(refrace_api INTERFACE)
target_include_directories(refrace_api INTERFACE "${root}/harness/api")

foreach(folder harness/program harness/generate harness/enumerate harness/model harness/memory harness/sched
        harness/proof
        harness/hooks harness/exec harness/families harness/declared harness/protocol harness/worker
        targets/runtime/families fuzz)
  add_subdirectory("${root}/${folder}" ${folder} EXCLUDE_FROM_ALL)
endforeach()
# There is no driver, so entry.cpp stands in for the rest of the worker.
target_sources(refrace_standalone PRIVATE ../feature_corpus.cpp ../features.cpp ../fuzzer.cpp
               "${root}/harness/worker/churn.cpp"
               "${root}/harness/worker/leaked_blocks.cpp" "${root}/harness/worker/lost_objects.cpp"
               "${root}/harness/worker/judge.cpp" "${root}/harness/worker/session.cpp")

refrace_objects_of(objects runtime_families hooks declared)
refrace_seal("${PROJECT_BINARY_DIR}/standalone.o" ${objects} refrace_standalone)
add_custom_target(standalone ALL DEPENDS "${PROJECT_BINARY_DIR}/standalone.o")

set(flags ${REFRACE_PROCESSOR_FLAGS} ${REFRACE_MEMORY_FLAGS} ${REFRACE_MEMORY_LINK_FLAGS})
# Or the link's -fsanitize would undo the -fno-sanitize before it.
list(REMOVE_DUPLICATES flags)
list(JOIN flags "\n" flags)
file(WRITE "${PROJECT_BINARY_DIR}/flags.txt" "${flags}\n")
if(REFRACE_LLVM_HEADERS)
  set(REFRACE_LIB_DIR "${PROJECT_BINARY_DIR}")
  add_subdirectory("${root}/harness/pass" harness/pass EXCLUDE_FROM_ALL)
endif()
