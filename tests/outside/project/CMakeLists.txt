cmake_minimum_required(VERSION 3.25)
project(counts LANGUAGES C CXX)
enable_testing()

add_library(counts src/counts.c)
target_include_directories(counts PUBLIC include)

if(VENDORED)
  add_subdirectory("${VENDORED}" refrace)
else()
  find_package(refrace REQUIRED)
endif()
refrace_add_nightly(night adapter.cpp LIBRARIES counts TIME 1h
                    OPTIONS --seed 1 --jobs 1 --executions 4000 $<$<BOOL:${NO_GATE}>:--no-bench>)
refrace_add_bench(gate adapter.cpp LIBRARIES counts BASELINE "the costs.json")
