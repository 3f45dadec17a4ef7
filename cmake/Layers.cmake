# ASan walks frame pointers through the engine. A guard on a static would call our own hooks.
set(REFRACE_ENGINE_FLAGS -fno-omit-frame-pointer -fno-threadsafe-statics)

# refrace_layer(NAME [DRIVER] [APART] SOURCES ... [USES ...] [LIBRARIES ...]) makes the current folder the
# object library refrace_NAME, in which a `/` of the name becomes `_`. Its headers are included as
# "NAME/file.hpp", from a root that holds nothing else. So an include of a layer that USES does not
# lead to fails to build, and USES may name only layers that came before.
#
# A layer is compiled as one file, which reads its library headers once, unless it is APART. So the
# local names of its files must differ. A DRIVER layer never runs in a worker. It waits for workers,
# so it is built for the speed of the build.
#
# Object libraries, because families, jobs and commands add themselves from static initialisers,
# which a linker would leave behind in an archive.
function(refrace_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "DRIVER;APART" "" "SOURCES;USES;LIBRARIES")
  set(link "${PROJECT_BINARY_DIR}/layers/${name}/${name}")
  cmake_path(GET link PARENT_PATH parent)
  file(MAKE_DIRECTORY "${parent}")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}" "${link}" SYMBOLIC)
  refuse_includes_from_above("${CMAKE_CURRENT_SOURCE_DIR}")

  string(REPLACE "/" "_" target "refrace_${name}")
  refrace_objects_of(beneath ${layer_USES})
  add_library(${target} OBJECT ${layer_SOURCES})
  set_target_properties(${target} PROPERTIES REFRACE_BENEATH "${beneath}")
  if(NOT layer_APART)
    refrace_compile_as_one(${target})
  endif()
  target_include_directories(${target} PUBLIC "${PROJECT_BINARY_DIR}/layers/${name}")
  target_link_libraries(${target} PUBLIC ${beneath} ${layer_LIBRARIES} PRIVATE refrace_warnings)
  if(layer_DRIVER)
    refrace_use_precompiled(${target} driver)
  else()
    target_compile_options(${target} PRIVATE ${REFRACE_ENGINE_FLAGS})
    # fuzz/standalone precompiles nothing, since a fuzzing service chooses its compiler.
    if(layer_APART AND TARGET refrace_engine_headers)
      target_precompile_headers(${target} REUSE_FROM refrace_engine_headers)
    endif()
  endif()
endfunction()

option(REFRACE_UNITY "Compile each layer and test program as one file" ON)
function(refrace_compile_as_one target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${REFRACE_UNITY} UNITY_BUILD_BATCH_SIZE 0)
endfunction()

# A path that starts with `..` would get round the roots.
function(refuse_includes_from_above folder)
  file(GLOB files "${folder}/*.cpp" "${folder}/*.hpp")
  foreach(file IN LISTS files)
    file(STRINGS "${file}" climbing REGEX "^#include [\"<](.*/)?\\.\\./")
    if(climbing)
      message(FATAL_ERROR "${file} leaves its layer: ${climbing}")
    endif()
  endforeach()
endfunction()

# Sets `variable` to the object libraries of these layers and of all that they use, lowest first. An
# operation's code is its place in that order, so the command and every engine agree on it.
function(refrace_objects_of variable)
  set(all)
  foreach(name IN LISTS ARGN)
    string(REPLACE "/" "_" target "refrace_${name}")
    if(NOT TARGET ${target})
      message(FATAL_ERROR "There is no layer ${name} beneath ${CMAKE_CURRENT_SOURCE_DIR}")
    endif()
    get_property(beneath TARGET ${target} PROPERTY REFRACE_BENEATH)
    list(APPEND all ${beneath} ${target})
  endforeach()
  list(REMOVE_DUPLICATES all)
  set(${variable} ${all} PARENT_SCOPE)
endfunction()

# Links these layers, and all that they use, into a program.
function(refrace_link_layers target)
  refrace_objects_of(objects ${ARGN})
  target_link_libraries(${target} PRIVATE ${objects} refrace_warnings)
endfunction()
