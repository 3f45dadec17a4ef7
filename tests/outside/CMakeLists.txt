# refrace from the side of another project, which is in project/.
refrace_test(outside SOURCES cmake_test.cpp LAYERS tests LABELS extended)
add_dependencies(outside_test refrace_installable)

refrace_lint_only(refrace_outside_project project/adapter.cpp project/src/counts.c)
target_include_directories(refrace_outside_project PRIVATE project/include)
