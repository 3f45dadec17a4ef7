configure_file(toolchain.hpp.in generated/toolchain.hpp @ONLY)

# Starting programs and handling files, which the scoreboard and the tests need too.
refrace_layer(cli SOURCES files.cpp process.cpp USES Boost::headers fmt::fmt)
target_compile_definitions(refrace_cli PRIVATE BOOST_PROCESS_USE_STD_FS)

add_executable(refrace
  accept_list.cpp
  against.cpp
  availability.cpp
  atomic_sites.cpp
  audit_command.cpp
  audit_report.cpp
  bench/amend.cpp
  bench/baseline.cpp
  bench/command.cpp
  bench/comparison.cpp
  bench/measure.cpp
  bench/programs.cpp
  bench/revision.cpp
  bench/statistics.cpp
  bench/tables.cpp
  build.cpp
  build_cache.cpp
  build_command.cpp
  campaign.cpp
  catalogue.cpp
  check_command.cpp
  compiler_arguments.cpp
  debugger.cpp
  disagreement.cpp
  examine.cpp
  explore_command.cpp
  flags_command.cpp
  hand_over.cpp
  init_command.cpp
  instrumentation.cpp
  json_file.cpp
  main.cpp
  nightly/casebook.cpp
  nightly/contender.cpp
  nightly/corpus.cpp
  nightly/coverage.cpp
  nightly/folder.cpp
  nightly/fuzzing.cpp
  nightly/gate.cpp
  nightly/join.cpp
  nightly/lane.cpp
  nightly/minimise.cpp
  nightly/naming.cpp
  nightly/night.cpp
  nightly/nightly_command.cpp
  nightly/publish.cpp
  nightly/records.cpp
  nightly/report_command.cpp
  nightly/same_bug.cpp
  nightly/stages.cpp
  nightly/sum_up.cpp
  nightly/time_share.cpp
  options.cpp
  outcomes.cpp
  replay_command.cpp
  reproducer.cpp
  stress_command.cpp
  subject.cpp
  symbolizer.cpp
  targets_command.cpp
  terminal.cpp
  triage.cpp
  worker.cpp)
target_include_directories(refrace PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")
target_link_libraries(refrace PRIVATE ${REFRACE_LANGUAGE} refrace_report refrace_cli CLI11::CLI11
                                      refrace_warnings)
target_link_libraries(refrace PRIVATE refrace_workload)
# The command spends its time waiting for workers, so it is built for the speed of the build.
target_compile_options(refrace PRIVATE -O0)
target_compile_options(refrace_cli PRIVATE -O0)
refrace_precompile(refrace)
set_target_properties(refrace PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
add_dependencies(refrace refrace_engine)
