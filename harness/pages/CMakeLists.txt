refrace_layer(pages DRIVER SOURCES campaign_summary.cpp campaign_summary_json.cpp campaign_words.cpp
              chart.cpp junit.cpp markdown.cpp markup.cpp page.cpp page_charts.cpp page_finding.cpp
              USES report LIBRARIES pugixml::pugixml)

file(READ page.html frame)
file(CONFIGURE OUTPUT page.html.inc CONTENT "R\"frame(@frame@)frame\"" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page.html)
target_include_directories(refrace_pages PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
