add_subdirectory(libraries)
add_subdirectory(faults)
add_subdirectory(runtime)
