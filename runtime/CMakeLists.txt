cmake_minimum_required(VERSION 3.25)
project(refrace_runtime VERSION 0.1.0 LANGUAGES CXX)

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

# What clang needs for Objective-C, besides -fobjc-arc and the headers.
set(objc_flags -fobjc-runtime=gnustep-1.9 -fno-objc-exceptions -fblocks)

function(use_runtime_headers target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${target} PUBLIC Threads::Threads)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
endfunction()

function(use_objc_headers target)
  use_runtime_headers(${target})
  target_include_directories(${target} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include/refrace/objc>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/refrace/objc>)
  target_compile_options(${target} INTERFACE "$<$<COMPILE_LANGUAGE:OBJC,OBJCXX>:${objc_flags}>")
endfunction()

# Defines the libraries PREFIX_runtime, PREFIX_objc_lockfree and PREFIX_objc_spinlock. The tests
# call it again for each sanitizer.
function(add_runtime_libraries prefix)
  add_library(${prefix}_runtime STATIC ${runtime_sources})
  use_runtime_headers(${prefix}_runtime)
  foreach(variant IN ITEMS LockFree Spinlock)
    string(TOLOWER ${prefix}_objc_${variant} library)
    add_library(${library} STATIC ${PROJECT_SOURCE_DIR}/objc/all.cc)
    use_objc_headers(${library})
    target_compile_definitions(${library} PRIVATE REFRACE_OBJC_VARIANT=${variant})
    target_link_libraries(${library} PUBLIC ${prefix}_runtime)
  endforeach()
endfunction()

add_runtime_libraries(refrace)
set(libraries runtime)
foreach(variant IN ITEMS lockfree spinlock)
  # Each has the whole runtime. Its name is not the archive's, so -l never takes one for the other.
  set(shared refrace_objc_${variant}_shared)
  add_library(${shared} SHARED $<TARGET_OBJECTS:refrace_objc_${variant}> $<TARGET_OBJECTS:refrace_runtime>)
  use_objc_headers(${shared})
  set_target_properties(${shared} PROPERTIES OUTPUT_NAME refrace-objc-${variant} SOVERSION 0
                        LINKER_LANGUAGE CXX)
  list(APPEND libraries objc_${variant} objc_${variant}_shared)
endforeach()
foreach(library IN LISTS libraries)
  add_library(refrace::${library} ALIAS refrace_${library})
  set_target_properties(refrace_${library} PROPERTIES EXPORT_NAME ${library})
endforeach()

# Never built: it gives a linter the command for each file of all.cc.
if(REFRACE_BUILD_TESTS)
  file(GLOB objc_sources CONFIGURE_DEPENDS objc/*.cpp)
  add_library(refrace_objc_files OBJECT EXCLUDE_FROM_ALL ${objc_sources})
  use_objc_headers(refrace_objc_files)
  target_compile_definitions(refrace_objc_files PRIVATE REFRACE_OBJC_VARIANT=LockFree)
endif()

# A package of its own, which refrace's package depends on. A project that fetches it installs none.
if(PROJECT_IS_TOP_LEVEL OR refrace_IS_TOP_LEVEL)
  include(cmake/Install.cmake)
endif()

if(REFRACE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
add_subdirectory(bench EXCLUDE_FROM_ALL)
