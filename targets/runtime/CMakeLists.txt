add_subdirectory(families)
