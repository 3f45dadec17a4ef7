cmake_minimum_required(VERSION 3.25)
project(refrace_runtime LANGUAGES CXX)

option(REFRACE_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(REFRACE_EXTENDED_TESTS "Also build the slow tests, which have the label 'extended'" OFF)

include(GNUInstallDirs)
find_package(Threads REQUIRED)

set(CMAKE_CXX_EXTENSIONS OFF)
# Whatever an enclosing project prefers: these archives may become part of a shared library.
set(CMAKE_CXX_VISIBILITY_PRESET default)
add_compile_options(-Wall -Wextra)
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_COMPILE_WARNING_AS_ERROR ON)
endif()

set(runtime_sources
  src/address_map.cpp
  src/association_table.cpp
  src/class_table.cpp
  src/fatal.cpp
  src/pool_stack.cpp
  src/spin_lock.cpp)
list(TRANSFORM runtime_sources PREPEND ${PROJECT_SOURCE_DIR}/)

# Defines the libraries PREFIX_runtime, PREFIX_objc_lockfree and PREFIX_objc_spinlock. The tests
# call it again for each sanitizer.
function(add_runtime_libraries prefix)
  add_library(${prefix}_runtime STATIC ${runtime_sources})
  target_compile_features(${prefix}_runtime PUBLIC cxx_std_20)
  target_include_directories(${prefix}_runtime PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${prefix}_runtime PUBLIC Threads::Threads)
  set_target_properties(${prefix}_runtime PROPERTIES POSITION_INDEPENDENT_CODE ON)
  foreach(variant IN ITEMS LockFree Spinlock)
    string(TOLOWER ${prefix}_objc_${variant} library)
    add_library(${library} STATIC ${PROJECT_SOURCE_DIR}/objc/entry_points.cpp)
    target_compile_definitions(${library} PRIVATE REFRACE_OBJC_VARIANT=${variant})
    target_link_libraries(${library} PUBLIC ${prefix}_runtime)
    set_target_properties(${library} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  endforeach()
endfunction()

add_runtime_libraries(refrace)
foreach(library IN ITEMS runtime objc_lockfree objc_spinlock)
  add_library(refrace::${library} ALIAS refrace_${library})
  set_target_properties(refrace_${library} PROPERTIES EXPORT_NAME ${library})
endforeach()

# A package of its own, which refrace's package depends on. A project that fetches it installs none.
if(PROJECT_IS_TOP_LEVEL OR refrace_IS_TOP_LEVEL)
  include(cmake/Install.cmake)
endif()

if(REFRACE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
add_subdirectory(bench EXCLUDE_FROM_ALL)
