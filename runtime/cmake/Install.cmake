if(PROJECT_IS_TOP_LEVEL)
  set(library_dir ${CMAKE_INSTALL_LIBDIR})
else()
  set(library_dir lib)  # refrace's own layout is fixed
endif()
set(package_dir ${library_dir}/cmake/refrace_runtime)

list(TRANSFORM libraries PREPEND refrace_ OUTPUT_VARIABLE installed)
install(TARGETS ${installed} EXPORT targets DESTINATION ${library_dir})
install(DIRECTORY include/ TYPE INCLUDE)
install(EXPORT targets NAMESPACE refrace:: DESTINATION ${package_dir})
install(FILES cmake/refrace_runtime-config.cmake DESTINATION ${package_dir})

# Each file finds the rest from its own folder, so an installation can be moved.
set(pkg_config_dir ${library_dir}/pkgconfig)
cmake_path(ABSOLUTE_PATH pkg_config_dir BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} OUTPUT_VARIABLE from)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${from} OUTPUT_VARIABLE to_headers)
list(JOIN objc_flags " " flags)
foreach(variant IN ITEMS lockfree spinlock)
  configure_file(cmake/refrace-objc.pc.in refrace-objc-${variant}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/refrace-objc-${variant}.pc DESTINATION ${pkg_config_dir})
endforeach()
