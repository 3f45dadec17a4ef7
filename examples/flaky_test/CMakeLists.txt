cmake_minimum_required(VERSION 3.25)
project(tickets LANGUAGES CXX)
enable_testing()

option(FIXED "Correct the bug" OFF)
if(FIXED)
  add_compile_definitions(FIXED)
endif()

# This nearly always passes.
find_package(GTest REQUIRED)
add_executable(ticket_test ticket_test.cpp)
target_link_libraries(ticket_test PRIVATE GTest::gtest_main)
add_test(NAME tickets COMMAND ticket_test)

# This fails until the bug is corrected.
find_package(refrace QUIET)
if(refrace_FOUND)
  refrace_add_test(NAME ticket_races SOURCES ticket_test.cpp LIBRARIES GTest::gtest_main
                   OPTIONS --seed 1 --executions 600)
  refrace_add_nightly(NAME ticket_night SOURCES ticket_test.cpp LIBRARIES GTest::gtest_main TIME 1h)
endif()
