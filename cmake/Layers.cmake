# refrace_layer(NAME SOURCES ... [USES ...]) makes the current folder the object library
# refrace_NAME. Its headers are included as "NAME/file.hpp", from a root that holds nothing else, so
# an include of a layer that is not in USES fails to build.
#
# Object libraries, because families and jobs add themselves from static initialisers, which a
# linker would leave behind in an archive.
function(refrace_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "SOURCES;USES")
  set(root "${PROJECT_BINARY_DIR}/layers/${name}")
  file(MAKE_DIRECTORY "${root}")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}" "${root}/${name}" SYMBOLIC)
  add_library(refrace_${name} OBJECT ${layer_SOURCES})
  target_include_directories(refrace_${name} PUBLIC "${root}")
  target_link_libraries(refrace_${name} PUBLIC ${layer_USES} PRIVATE refrace_warnings)
  # ASan walks frame pointers through the engine. A guard on a static would call our own hooks.
  target_compile_options(refrace_${name} PRIVATE -fno-omit-frame-pointer -fno-threadsafe-statics)
endfunction()

# refrace_test(NAME SOURCES ... LAYERS ... [LIBRARIES ...] [LABELS ...]) is a GoogleTest program and
# its CTest test. LAYERS lists every layer whose code it needs.
function(refrace_test name)
  if(NOT REFRACE_BUILD_TESTS)
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;LAYERS;LIBRARIES;LABELS")
  add_executable(${name}_test ${test_SOURCES})
  list(TRANSFORM test_LAYERS PREPEND refrace_)
  target_link_libraries(${name}_test PRIVATE ${test_LAYERS} ${test_LIBRARIES} refrace_test_headers
                                             GTest::gtest_main)
  target_precompile_headers(${name}_test REUSE_FROM refrace_test_headers)
  add_test(NAME ${name} COMMAND ${name}_test --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES TIMEOUT 1800 LABELS "${test_LABELS}"
                       ENVIRONMENT "REFRACE_CACHE=${PROJECT_BINARY_DIR}/cache")
endfunction()
