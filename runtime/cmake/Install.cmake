if(PROJECT_IS_TOP_LEVEL)
  set(library_dir ${CMAKE_INSTALL_LIBDIR})
else()
  set(library_dir lib)  # refrace's own layout is fixed
endif()
set(package_dir ${library_dir}/cmake/refrace_runtime)

install(TARGETS refrace_runtime refrace_objc_lockfree refrace_objc_spinlock EXPORT targets
        DESTINATION ${library_dir})
install(DIRECTORY include/ TYPE INCLUDE)
install(EXPORT targets NAMESPACE refrace:: DESTINATION ${package_dir})
install(FILES cmake/refrace_runtime-config.cmake DESTINATION ${package_dir})
