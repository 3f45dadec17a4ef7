# From the lowest layer up. See docs/architecture.md.
foreach(layer base targets workers search proving testing bench campaign nightly commands)
  add_subdirectory(${layer})
endforeach()

add_executable(refrace main.cpp)
refrace_link_layers(refrace runtime_families cli/commands)
refrace_use_precompiled(refrace driver)
target_link_libraries(refrace PRIVATE CLI11::CLI11)
set_target_properties(refrace PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
add_dependencies(refrace refrace_engine refrace_tracer)
