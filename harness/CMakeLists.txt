add_library(refrace_api INTERFACE)
target_include_directories(refrace_api INTERFACE api)

add_subdirectory(program)
add_subdirectory(model)
add_subdirectory(sched)
add_subdirectory(hooks)
add_subdirectory(exec)
add_subdirectory(families)
add_subdirectory(report)

if(REFRACE_BUILD_TESTS)
  # Both need operations to work on, so they have the general families linked in.
  set(language program model sched exec families)
  refrace_test(program SOURCES program/shrink_test.cpp program/text_test.cpp LAYERS ${language})
  refrace_test(model SOURCES model/checker_test.cpp LAYERS ${language})

  add_executable(parser_fuzzer program/parser_fuzzer.cpp program/lines.cpp program/nearest.cpp
                 program/op_table.cpp program/parse.cpp program/parse_ops.cpp program/print.cpp
                 program/program.cpp program/weakening.cpp)
  target_include_directories(parser_fuzzer PRIVATE "${PROJECT_BINARY_DIR}/layers/program")
  target_link_libraries(parser_fuzzer PRIVATE refrace_model refrace_sched refrace_exec
                                              refrace_families refrace_warnings)
  target_compile_options(parser_fuzzer PRIVATE -O0 -fsanitize=fuzzer,address,undefined
                                               -fno-sanitize-recover=all)
  target_link_options(parser_fuzzer PRIVATE -fsanitize=fuzzer,address,undefined)
  # libFuzzer adds to the first folder that it is given.
  file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/parser-corpus")
  add_test(NAME parser_fuzzer COMMAND parser_fuzzer -seed=1 -runs=5000 -max_len=1024 -verbosity=0 -detect_leaks=0
           parser-corpus "${PROJECT_SOURCE_DIR}/corpus")
endif()
