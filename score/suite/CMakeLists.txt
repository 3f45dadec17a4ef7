add_executable(refrace-score-tests main.cpp manifest.cpp native.cpp search.cpp table.cpp)
refrace_compile_as_one(refrace-score-tests)
refrace_link_layers(refrace-score-tests score)
refrace_use_precompiled(refrace-score-tests driver)
target_link_libraries(refrace-score-tests PRIVATE CLI11::CLI11)
set_target_properties(refrace-score-tests PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
