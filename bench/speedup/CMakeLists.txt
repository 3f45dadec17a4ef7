# For `make bench-speedup`.
add_executable(refrace-speedup EXCLUDE_FROM_ALL main.cpp)
refrace_link_layers(refrace-speedup score)
refrace_use_precompiled(refrace-speedup driver)
target_link_libraries(refrace-speedup PRIVATE CLI11::CLI11)
set_target_properties(refrace-speedup PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
add_dependencies(refrace-speedup refrace)
