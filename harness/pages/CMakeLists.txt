refrace_layer(pages DRIVER SOURCES campaign_summary.cpp campaign_summary_json.cpp campaign_words.cpp
              chart.cpp junit.cpp markdown.cpp markup.cpp page.cpp page_benchmarks.cpp
              page_coverage.cpp page_finding.cpp page_parts.cpp page_regression.cpp
              USES report LIBRARIES pugixml::pugixml)

file(READ page.css style)
file(READ page.js script)
file(READ page.html frame)
string(CONFIGURE "${frame}" frame @ONLY)
file(CONFIGURE OUTPUT page.html.inc CONTENT "R\"frame(@frame@)frame\"" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page.css page.html page.js)
target_include_directories(refrace_pages PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
