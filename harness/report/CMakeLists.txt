refrace_layer(report SOURCES finding.cpp interleaving.cpp layout.cpp program_table.cpp
              sanitizer_log.cpp summary.cpp text_report.cpp
              USES refrace_exec fmt::fmt nlohmann_json::nlohmann_json)
