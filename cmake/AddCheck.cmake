# refrace_add_check, refrace_add_test, refrace_add_nightly and refrace_add_bench. Each takes
#
#   name adapter.cpp [LIBRARIES target...] [FLAGS flag...] [OPTIONS option...]
#
# or, for a test, `SOURCES source...` in place of the adapter, and runs the command that it is named
# for. See docs/building.md.
cmake_policy(PUSH)
cmake_policy(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/DescribeTarget.cmake")

# Reads the arguments of the function that calls it into `given_KEYWORD`, and sets `target` to what
# refrace knows the adapter or test by. `takes` lists those of ADAPTER and SOURCES that the function
# takes. Further keywords, of one value each, follow.
macro(refrace_take_arguments function takes)
  cmake_parse_arguments(PARSE_ARGV 0 given "" "NAME;ADAPTER;${ARGN}" "SOURCES;LIBRARIES;FLAGS;OPTIONS")
  if(NOT DEFINED given_NAME)
    list(POP_FRONT given_UNPARSED_ARGUMENTS given_NAME)
  endif()
  if(DEFINED given_SOURCES)
    set(kind SOURCES)
  else()
    set(kind ADAPTER)
    if(NOT DEFINED given_ADAPTER)
      list(POP_FRONT given_UNPARSED_ARGUMENTS given_ADAPTER)
    endif()
  endif()
  set(forms ${takes})
  if(NOT given_NAME OR NOT given_${kind} OR NOT kind IN_LIST forms OR
     (DEFINED given_SOURCES AND (DEFINED given_ADAPTER OR given_UNPARSED_ARGUMENTS)))
    list(TRANSFORM forms REPLACE "^ADAPTER$" "${function}(name adapter.cpp LIBRARIES target...)")
    list(TRANSFORM forms REPLACE "^SOURCES$" "${function}(NAME name SOURCES source... LIBRARIES target...)")
    list(JOIN forms " or " forms)
    message(FATAL_ERROR "Usage: ${forms}")
  endif()
  if(NOT TARGET refrace::refrace)
    refrace_add_command_build()
  endif()
  refrace_add_entry(${given_NAME} ${kind} "${given_${kind}}"
                    "${given_UNPARSED_ARGUMENTS};${given_LIBRARIES}" "${given_FLAGS}")
  set(cache "${CMAKE_BINARY_DIR}/refrace-cache")
endmacro()

# Writes `folder`/NAME from a template beside this file, with the arguments that follow for its
# `@arguments@`, and sets `script` to its path.
function(refrace_write_script template folder)
  get_property(has_several_configurations GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  if(has_several_configurations)
    string(APPEND folder "/$<CONFIG>")
  endif()
  set(script "${folder}/${given_NAME}")
  # This leaves out a generator expression that comes to nothing.
  set(arguments "$<JOIN:$<FILTER:$<GENEX_EVAL:$<TARGET_PROPERTY:${given_NAME}_adapter,REFRACE_OPTIONS>>,INCLUDE,.>,\n>")
  set_target_properties(${given_NAME}_adapter PROPERTIES REFRACE_OPTIONS "${ARGN}")
  file(READ "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${template}" text)
  string(CONFIGURE "${text}" text @ONLY)
  file(GENERATE OUTPUT "${script}" CONTENT "${text}" FILE_PERMISSIONS OWNER_READ OWNER_WRITE
       OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
  return(PROPAGATE script)
endfunction()

function(refrace_add_search command)
  add_test(NAME ${given_NAME}
           COMMAND refrace::refrace ${command} "${target}"
                   --out "${CMAKE_CURRENT_BINARY_DIR}/refrace-out" ${given_OPTIONS}
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(${given_NAME} PROPERTIES LABELS refrace ENVIRONMENT "REFRACE_CACHE=${cache}")
endfunction()

function(refrace_add_check)
  refrace_take_arguments(refrace_add_check ADAPTER)
  refrace_add_search(check)
endfunction()

function(refrace_add_test)
  refrace_take_arguments(refrace_add_test SOURCES)
  refrace_add_search(test)
endfunction()

# A night is a script as well as a target, since a build tool does not pass an exit status on.
function(refrace_add_nightly)
  refrace_take_arguments(refrace_add_nightly "ADAPTER;SOURCES" DIR TIME ACCEPT)
  set(nights "${CMAKE_BINARY_DIR}/refrace-nights")
  if(NOT TARGET refrace_prepare_nights)
    add_custom_target(refrace_prepare_nights)
    # It may have nights that the project no longer has.
    file(REMOVE_RECURSE "${nights}")
  endif()
  add_dependencies(refrace_prepare_nights ${given_NAME}_catalogue)

  # Of an option that is given twice, the last counts.
  set(options --dir "${CMAKE_BINARY_DIR}/refrace-nightly/${given_NAME}")
  foreach(keyword DIR TIME ACCEPT)
    if(DEFINED given_${keyword})
      string(TOLOWER --${keyword} option)
      list(APPEND options ${option} "${given_${keyword}}")
    endif()
  endforeach()
  refrace_write_script(night.sh.in "${nights}" ${options} ${given_OPTIONS})
  add_custom_target(${given_NAME} COMMAND "${script}" COMMENT "Running a night of ${given_NAME}"
                    USES_TERMINAL VERBATIM)
  add_dependencies(${given_NAME} ${given_NAME}_catalogue)
endfunction()

function(refrace_add_bench)
  refrace_take_arguments(refrace_add_bench ADAPTER BASELINE)
  if(given_OPTIONS MATCHES "(^|;)--(against|save)(;|=|$)")
    message(FATAL_ERROR "refrace_add_bench: name the baseline with BASELINE, not --${CMAKE_MATCH_2}")
  endif()
  if(NOT DEFINED given_BASELINE)
    set(given_BASELINE ${given_NAME}.baseline.json)
  endif()
  cmake_path(ABSOLUTE_PATH given_BASELINE NORMALIZE)
  # A baseline's times decide nothing.
  refrace_write_script(bench.sh.in "${CMAKE_CURRENT_BINARY_DIR}/refrace-benches" --rounds 0
                       ${given_OPTIONS})
  add_test(NAME ${given_NAME} COMMAND "${script}" --against)
  set_tests_properties(${given_NAME} PROPERTIES LABELS refrace)
  add_custom_target(${given_NAME}_baseline COMMAND "${script}" --save
                    COMMENT "Saving the baseline of ${given_NAME}" USES_TERMINAL VERBATIM)
  add_dependencies(${given_NAME}_baseline ${given_NAME}_catalogue)
endfunction()

cmake_policy(POP)
