find_package(pugixml REQUIRED)
find_package(utf8cpp REQUIRED)

refrace_layer(report SOURCES chart.cpp digest.cpp digest_json.cpp figures.cpp finding.cpp
              interleaving.cpp junit.cpp layout.cpp markdown.cpp markup.cpp page.cpp page_charts.cpp
              page_finding.cpp program_table.cpp sanitizer_log.cpp story.cpp story_json.cpp
              summary.cpp text_report.cpp
              USES refrace_exec fmt::fmt nlohmann_json::nlohmann_json pugixml::pugixml utf8cpp)
# A report is written once, so this is built for the speed of the build.
target_compile_options(refrace_report PRIVATE -O0)
refrace_precompile(refrace_report)

file(READ page.html frame)
file(CONFIGURE OUTPUT page.html.inc CONTENT "R\"frame(@frame@)frame\"" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page.html)
target_include_directories(refrace_report PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")

if(REFRACE_BUILD_TESTS)
  add_subdirectory(tests)
endif()
