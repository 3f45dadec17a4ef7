file(GLOB adapters CONFIGURE_DEPENDS adapters/*.cpp)
refrace_lint_adapters(refrace_planted_twins ${adapters})
refrace_lint_adapters(refrace_planted_faults ${adapters})
target_compile_definitions(refrace_planted_faults PRIVATE FAULT)

file(GLOB containers CONFIGURE_DEPENDS containers/*.cpp)
refrace_lint_adapters(refrace_planted_containers ${containers})
