cmake_minimum_required(VERSION 3.25)
project(blob LANGUAGES C CXX)

add_library(blob src/blob.c src/count.c)
target_include_directories(blob PUBLIC include)

find_package(refrace QUIET)
if(refrace_FOUND)
  enable_testing()
  refrace_add_check(blob_races adapter.cpp LIBRARIES blob OPTIONS --seed 1 --executions 2000)
endif()
