file(GLOB adapters CONFIGURE_DEPENDS adapters/*.cpp)
refrace_lint_adapters(refrace_planted_twins ${adapters})
refrace_lint_adapters(refrace_planted_faults ${adapters})
target_compile_definitions(refrace_planted_faults PRIVATE FAULT)

file(GLOB containers CONFIGURE_DEPENDS containers/*.cpp deep/*.cpp)
refrace_lint_adapters(refrace_planted_containers ${containers})

# The tests judge by assert, so it stays on. Those of GoogleTest have its headers precompiled.
file(GLOB tests CONFIGURE_DEPENDS tests/*.c tests/*.cpp)
set(google_tests quota_checks_then_takes slot_pool_aba symbol_interned_twice transfer_lock_order)
list(TRANSFORM google_tests REPLACE ".+" "${CMAKE_CURRENT_SOURCE_DIR}/tests/\\0.cpp")
list(REMOVE_ITEM tests ${google_tests})
refrace_lint_only(refrace_planted_tests ${tests})
target_compile_options(refrace_planted_tests PRIVATE -UNDEBUG)
if(REFRACE_BUILD_TESTS)
  refrace_lint_only(refrace_planted_google_tests ${google_tests})
  refrace_use_precompiled(refrace_planted_google_tests test)
endif()
