# An installation has the layout of the build folder, and holds no path to itself: it can be moved.
include(CMakePackageConfigHelpers)
set(package_dir lib/cmake/refrace)
set(libraries refrace_runtime refrace_objc_lockfree refrace_objc_spinlock
              refrace_objc_lockfree_shared refrace_objc_spinlock_shared)

add_custom_target(refrace_installable)
add_dependencies(refrace_installable refrace ${libraries})

install(TARGETS refrace EXPORT refrace RUNTIME DESTINATION bin)
install(DIRECTORY "${REFRACE_LIB_DIR}" DESTINATION lib USE_SOURCE_PERMISSIONS)
install(DIRECTORY harness/api/ DESTINATION include)
file(GLOB links "${PROJECT_BINARY_DIR}/share/refrace/*")
foreach(link IN LISTS links)
  file(REAL_PATH "${link}" folder)
  cmake_path(GET link FILENAME name)
  install(DIRECTORY "${folder}/" DESTINATION "share/refrace/${name}" USE_SOURCE_PERMISSIONS
          PATTERN tests EXCLUDE PATTERN CMakeLists.txt EXCLUDE)
endforeach()
include(fuzz/standalone/Install.cmake)

install(EXPORT refrace NAMESPACE refrace:: FILE refrace-targets.cmake DESTINATION ${package_dir})
write_basic_package_version_file(refrace-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/refrace-config.cmake cmake/AddCheck.cmake cmake/DescribeTarget.cmake
              cmake/WriteCatalogue.cmake cmake/bench.sh.in cmake/night.sh.in
              "${PROJECT_BINARY_DIR}/refrace-config-version.cmake"
        DESTINATION ${package_dir})

install(PROGRAMS scripts/install-packages.sh DESTINATION share/refrace)
install(SCRIPT cmake/InstallTexts.cmake)
