refrace_lint_only(refrace_library_adapters
  asio_pool.cpp boost_atomic_shared_ptr.cpp boost_intrusive_ptr.cpp boost_shared_ptr.cpp rust_arc.cpp
  std_atomic_load.cpp std_atomic_shared_ptr.cpp std_atomic_wait.cpp std_shared_from_this.cpp
  std_shared_ptr.cpp containers/boost_lockfree_queue.cpp containers/boost_lockfree_spsc_queue.cpp
  containers/boost_lockfree_stack.cpp)
target_link_libraries(refrace_library_adapters PRIVATE Boost::headers)
set_source_files_properties(std_atomic_load.cpp PROPERTIES COMPILE_OPTIONS
                            -Wno-deprecated-declarations)

if(REFRACE_EXTENDED_TESTS)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(optional_libraries REQUIRED IMPORTED_TARGET ck gobject-2.0 liburcu-mb Qt6Core
                    tbb)
  target_sources(refrace_library_adapters PRIVATE ck_epoch.cpp ck_epoch_slot.c glib_object.cpp
                 glib_toggle_ref.cpp liburcu.cpp liburcu_call_rcu.cpp qt_shared_pointer.cpp)
  file(GLOB containers CONFIGURE_DEPENDS containers/*.c containers/*.cpp)
  list(FILTER containers EXCLUDE REGEX "/boost_[^/]*$")
  target_sources(refrace_library_adapters PRIVATE ${containers})
  target_link_libraries(refrace_library_adapters PRIVATE PkgConfig::optional_libraries)
  target_compile_options(refrace_library_adapters PRIVATE -fPIC)
endif()
