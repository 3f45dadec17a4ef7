# For LLVM's reader of response files. Static, as the shared library is slow to load.
refrace_layer(cli/targets DRIVER SOURCES argument_paths.cpp availability.cpp build.cpp
              build_cache.cpp cache_folder.cpp catalogue.cpp compile_errors.cpp
              compiler_arguments.cpp compiler_options.cpp joined_flags.cpp kept_libraries.cpp
              lack_of_room.cpp library_build.cpp lookups.cpp objc_runtime.cpp operation_names.cpp
              response_files.cpp source_kind.cpp test_link.cpp
              USES cli/base
              LIBRARIES "${REFRACE_LLVM_ROOT}/lib/libLLVMSupport.a"
                        "${REFRACE_LLVM_ROOT}/lib/libLLVMDemangle.a")
target_include_directories(refrace_cli_targets SYSTEM PRIVATE "${REFRACE_LLVM_HEADERS}")

add_library(refrace_tracer MODULE tracer/tracer.cpp)
target_link_libraries(refrace_tracer PRIVATE refrace_warnings ${CMAKE_DL_LIBS})
target_compile_options(refrace_tracer PRIVATE -fno-exceptions)
target_link_options(refrace_tracer PRIVATE -nostdlib++)
set_target_properties(refrace_tracer PROPERTIES PREFIX "" OUTPUT_NAME tracer
                      LIBRARY_OUTPUT_DIRECTORY "${REFRACE_LIB_DIR}")
