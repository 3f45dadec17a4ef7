# For `make bench`. `make test-all` sees that it still links.
if(NOT REFRACE_EXTENDED_TESTS)
  set_property(DIRECTORY PROPERTY EXCLUDE_FROM_ALL TRUE)
endif()

# Relacy is older than C++17, and replaces only the unsized operator delete.
add_executable(relacy_search relacy_search.cpp)
set_target_properties(relacy_search PROPERTIES CXX_STANDARD 14)
target_compile_options(relacy_search PRIVATE -fno-sized-deallocation)
target_link_libraries(relacy_search PRIVATE refrace_warnings)

refrace_lint_adapters(refrace_ported_protocol ported_protocol.cpp)

add_executable(fork_loop fork_loop.cpp three_threads.cpp)
target_compile_options(fork_loop PRIVATE -O1 -fsanitize=thread)
target_link_options(fork_loop PRIVATE -fsanitize=thread -Wl,--wrap=main)
target_link_libraries(fork_loop PRIVATE refrace_warnings)

# Both runtimes are shared libraries.
set_source_files_properties(send_loop.m PROPERTIES LANGUAGE C COMPILE_OPTIONS "-x;objective-c")
add_executable(send_loop send_loop.m)
target_compile_options(send_loop PRIVATE -fobjc-runtime=gnustep-1.9)
target_link_libraries(send_loop PRIVATE refrace::objc_lockfree_shared refrace_warnings)
add_executable(gcc_send_loop send_loop.m)
execute_process(COMMAND ${CMAKE_C_COMPILER} -print-libgcc-file-name OUTPUT_VARIABLE libgcc)
cmake_path(GET libgcc PARENT_PATH gcc_folder)
target_compile_options(gcc_send_loop PRIVATE -fobjc-runtime=gcc "-idirafter${gcc_folder}/include")
target_link_libraries(gcc_send_loop PRIVATE objc refrace_warnings)
set_target_properties(gcc_send_loop PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_executable(refrace-ratios harness_ratios.cpp main.cpp proof_ratios.cpp runtime_ratios.cpp sheet.cpp)
refrace_link_layers(refrace-ratios cli/base pages)
refrace_use_precompiled(refrace-ratios driver)
target_link_libraries(refrace-ratios PRIVATE refrace::runtime)
target_compile_definitions(refrace-ratios PRIVATE REFRACE_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                           REFRACE_RELACY_SEARCH="$<TARGET_FILE:relacy_search>"
                           REFRACE_FORK_LOOP="$<TARGET_FILE:fork_loop>"
                           REFRACE_SEND_LOOP="$<TARGET_FILE:send_loop>"
                           REFRACE_GCC_SEND_LOOP="$<TARGET_FILE:gcc_send_loop>")
set_target_properties(refrace-ratios PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
add_dependencies(refrace-ratios refrace relacy_search fork_loop send_loop gcc_send_loop)
