refrace_layer(pages/tests DRIVER SOURCES sample.cpp USES pages families cli/base)

refrace_test(renderers SOURCES renderers_test.cpp LAYERS pages/tests)
if(REFRACE_EXTENDED_TESTS)
  refrace_test(readers SOURCES browser.cpp page_test.cpp readers_test.cpp LAYERS pages/tests
               LABELS extended)
  target_compile_definitions(readers_test PRIVATE REFRACE_PAGES_DIR="${PROJECT_BINARY_DIR}/pages")
endif()
