refrace_layer(cli/base DRIVER SOURCES files.cpp git.cpp json_file.cpp process.cpp terminal.cpp
              USES program text LIBRARIES Boost::headers)
target_compile_definitions(refrace_cli_base PRIVATE BOOST_PROCESS_USE_STD_FS)

get_target_property(REFRACE_BENCHMARK_LIBRARY benchmark::benchmark LOCATION)
configure_file(toolchain.hpp.in generated/toolchain.hpp @ONLY)
target_include_directories(refrace_cli_base PUBLIC "${CMAKE_CURRENT_BINARY_DIR}/generated")
