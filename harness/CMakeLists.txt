add_library(refrace_api INTERFACE)
target_include_directories(refrace_api INTERFACE api)

add_subdirectory(pass)
add_subdirectory(spelling)

# From the lowest layer up. See docs/architecture.md.
foreach(layer program generate enumerate shrink model memory sched proof hooks exec families declared protocol worker testing
        text report pages)
  add_subdirectory(${layer})
endforeach()

if(REFRACE_BUILD_TESTS)
  # These need operations to work on, so they have the general families linked in.
  refrace_test(harness SOURCES model/checker_test.cpp program/tests/text_test.cpp
               report/signature_test.cpp shrink/shrink_test.cpp LAYERS families shrink report)

  # The parser is compiled again, with the fuzzer's instrumentation.
  get_target_property(parser refrace_program SOURCES)
  list(TRANSFORM parser PREPEND program/)
  add_library(refrace_fuzzed_parser OBJECT ${parser})
  refrace_compile_as_one(refrace_fuzzed_parser)
  set_target_properties(refrace_fuzzed_parser PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_include_directories(refrace_fuzzed_parser PUBLIC "${PROJECT_BINARY_DIR}/layers/program")
  target_compile_options(refrace_fuzzed_parser PUBLIC -O0 -fsanitize=fuzzer,address,undefined
                                                      -fno-sanitize-recover=all)
  refrace_objects_of(operations families)
  list(REMOVE_ITEM operations refrace_program)
  add_executable(parser_fuzzer program/tests/parser_fuzzer.cpp)
  target_link_libraries(parser_fuzzer PRIVATE refrace_fuzzed_parser ${operations} refrace_warnings)
  target_link_options(parser_fuzzer PRIVATE -fsanitize=fuzzer,address,undefined)
  # libFuzzer adds to the first folder that it is given.
  file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/parser-corpus")
  add_test(NAME parser_fuzzer COMMAND parser_fuzzer -seed=1 -runs=5000 -max_len=1024 -verbosity=0 -detect_leaks=0
           parser-corpus "${PROJECT_SOURCE_DIR}/corpus")
endif()
