set(layers program model sched exec families report cli)
add_library(refrace_report_sample OBJECT sample.cpp)
target_link_libraries(refrace_report_sample PRIVATE refrace_report refrace_warnings)
target_compile_options(refrace_report_sample PRIVATE -O0)

refrace_test(renderers SOURCES renderers_test.cpp LAYERS ${layers} report_sample)
refrace_test(signature SOURCES signature_test.cpp LAYERS ${layers})
if(REFRACE_EXTENDED_TESTS)
  refrace_test(readers SOURCES browser.cpp readers_test.cpp LAYERS ${layers} report_sample
               LABELS extended)
  target_compile_definitions(readers_test PRIVATE REFRACE_PAGES_DIR="${PROJECT_BINARY_DIR}/pages")
endif()
