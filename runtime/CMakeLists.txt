cmake_minimum_required(VERSION 3.25)
project(refrace_runtime LANGUAGES CXX)

include(GNUInstallDirs)
find_package(Threads REQUIRED)

add_library(refrace_runtime STATIC
  src/address_map.cpp
  src/association_table.cpp
  src/class_table.cpp
  src/fatal.cpp
  src/pool_stack.cpp
  src/spin_lock.cpp)
add_library(refrace::runtime ALIAS refrace_runtime)
target_compile_features(refrace_runtime PUBLIC cxx_std_20)
target_include_directories(refrace_runtime PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(refrace_runtime PUBLIC Threads::Threads)
