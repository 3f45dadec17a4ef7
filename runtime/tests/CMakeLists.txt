find_package(GTest REQUIRED)

set(unit_sources
  arc_test.cpp
  associations_test.cpp
  classes_test.cpp
  objects_test.cpp
  pools_test.cpp
  races_test.cpp
  support.cpp)

# Compiling takes far longer than running, whatever the build type, so nothing here is optimized.
function(add_unit_tests name runtime)
  add_executable(runtime_${name} ${unit_sources})
  target_compile_options(runtime_${name} PRIVATE -O0 -g1)
  target_link_libraries(runtime_${name} PRIVATE ${runtime} GTest::gtest_main)
  # Every file uses both variants of the runtime, which are then compiled once.
  set_target_properties(runtime_${name} PROPERTIES UNITY_BUILD "${REFRACE_UNITY}")
  add_test(NAME runtime.${name} COMMAND runtime_${name})
  set_tests_properties(runtime.${name} PROPERTIES TIMEOUT 300 LABELS "${ARGN}")
endfunction()

add_unit_tests(unit refrace::runtime)

set(manual ${PROJECT_SOURCE_DIR}/../docs/runtime.md)
if(EXISTS ${manual})
  add_custom_command(OUTPUT manual_examples.cpp
    COMMAND ${CMAKE_COMMAND} -DPAGE=${manual} -DOUTPUT=manual_examples.cpp
            -P ${CMAKE_CURRENT_SOURCE_DIR}/extract_examples.cmake
    DEPENDS ${manual} extract_examples.cmake
    VERBATIM)
  add_executable(runtime_manual manual_examples.cpp)
  target_compile_options(runtime_manual PRIVATE -O0 -UNDEBUG)
  target_link_libraries(runtime_manual PRIVATE refrace::runtime)
  add_test(NAME runtime.manual COMMAND runtime_manual)
endif()

add_library(runtime_library SHARED linking/library.cpp)
target_link_libraries(runtime_library PUBLIC refrace::runtime)
add_executable(runtime_hidden_client linking/hidden_client.cpp)
target_link_libraries(runtime_hidden_client PRIVATE runtime_library)
foreach(target IN ITEMS runtime_library runtime_hidden_client)
  target_compile_options(${target} PRIVATE -O0 -UNDEBUG)
  set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endforeach()
add_test(NAME runtime.hidden_client COMMAND runtime_hidden_client)

add_library(runtime_lockfree_client OBJECT linking/lockfree_client.cpp)
target_link_libraries(runtime_lockfree_client PRIVATE refrace::runtime)
foreach(variant IN ITEMS lockfree spinlock)
  add_test(NAME runtime.links_with_${variant}
    COMMAND ${CMAKE_CXX_COMPILER} $<TARGET_OBJECTS:runtime_lockfree_client> -Wl,--gc-sections -pthread
            $<TARGET_FILE:refrace_objc_${variant}> $<TARGET_FILE:refrace_runtime> -o with_${variant})
endforeach()
set_tests_properties(runtime.links_with_spinlock PROPERTIES
  PASS_REGULAR_EXPRESSION "undefined .*c_functions_of_variant<refrace::rt::LockFree>")

if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  message(STATUS "Skipping the runtime's Objective-C and sanitizer tests, which need clang")
  return()
endif()

# One program for each variant and optimization level, linked against the libraries PREFIX_*.
function(add_objc_tests prefix name)
  add_library(runtime_${name}_host_lockfree OBJECT objc/host.cpp)
  add_library(runtime_${name}_host_spinlock OBJECT objc/host.cpp)
  foreach(level IN ITEMS O0 O2)
    # CMake 3.25 would look for a separate Objective-C compiler, so the C++ driver is told instead.
    set(client runtime_${name}_client_${level})
    add_library(${client} OBJECT objc/arc_client.m objc/class_client.m objc/manual_client.m
                objc/move_client.mm)
    target_compile_options(${client} PRIVATE
      -${level} ${objc_flags} $<TARGET_PROPERTY:${prefix}_runtime,INTERFACE_COMPILE_OPTIONS>)
    target_include_directories(${client} PRIVATE ../include ../include/refrace/objc)
    # The linter reads a file once for each of its commands.
    if(NOT client STREQUAL runtime_objc_client_O0)
      set_target_properties(${client} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
    endif()
  endforeach()
  foreach(variant IN ITEMS LockFree Spinlock)
    string(TOLOWER ${variant} lower)
    set(host runtime_${name}_host_${lower})
    target_compile_definitions(${host} PRIVATE REFRACE_OBJC_VARIANT=${variant})
    target_compile_options(${host} PRIVATE -O0)
    target_link_libraries(${host} PUBLIC ${prefix}_objc_${lower})
    if(NOT host STREQUAL runtime_objc_host_lockfree)
      set_target_properties(${host} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
    endif()
    foreach(level IN ITEMS O0 O2)
      set(program runtime_${name}_${lower}_${level})
      add_executable(${program} $<TARGET_OBJECTS:runtime_${name}_client_${level}>)
      target_link_libraries(${program} PRIVATE ${host})
      add_test(NAME runtime.${name}.${lower}.${level} COMMAND ${program})
      set_tests_properties(runtime.${name}.${lower}.${level} PROPERTIES TIMEOUT 120 LABELS "${ARGN}")
    endforeach()
  endforeach()
endfunction()

set_source_files_properties(objc/arc_client.m objc/class_client.m PROPERTIES
  LANGUAGE CXX COMPILE_OPTIONS "-x;objective-c;-std=gnu17;-fobjc-arc")
# This one also has the other way of sending a message.
set_source_files_properties(objc/manual_client.m PROPERTIES
  LANGUAGE CXX COMPILE_OPTIONS "-x;objective-c;-std=gnu17;-fobjc-legacy-dispatch")
set_source_files_properties(objc/move_client.mm PROPERTIES
  LANGUAGE CXX COMPILE_OPTIONS "-x;objective-c++;-std=gnu++20;-fobjc-arc")
add_objc_tests(refrace objc)

if(REFRACE_EXTENDED_TESTS)
  set(asan_flags -fsanitize=address,undefined -fno-sanitize-recover=all)
  set(tsan_flags -fsanitize=thread)
  foreach(sanitizer IN ITEMS asan tsan)
    add_runtime_libraries(refrace_${sanitizer})
    target_compile_options(refrace_${sanitizer}_runtime PUBLIC ${${sanitizer}_flags})
    target_link_options(refrace_${sanitizer}_runtime PUBLIC ${${sanitizer}_flags})
    foreach(library IN ITEMS runtime objc_lockfree objc_spinlock)
      target_compile_options(refrace_${sanitizer}_${library} PRIVATE -O0 -g1)
      set_target_properties(refrace_${sanitizer}_${library} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
    endforeach()
    add_objc_tests(refrace_${sanitizer} objc_${sanitizer} extended)
    add_unit_tests(unit_${sanitizer} refrace_${sanitizer}_runtime extended)
    # The linter has these files already.
    set_target_properties(runtime_unit_${sanitizer} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endforeach()
  # The unit tests replace operator new, which would clash with the one in TSan's static library.
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-resource-dir
    OUTPUT_VARIABLE resources OUTPUT_STRIP_TRAILING_WHITESPACE)
  target_link_options(runtime_unit_tsan PRIVATE -shared-libsan)
  set_target_properties(runtime_unit_tsan PROPERTIES BUILD_RPATH ${resources}/lib/linux)
endif()
