refrace_layer(report DRIVER SOURCES abridge.cpp completeness.cpp failing_step.cpp finding.cpp finding_view.cpp finding_view_json.cpp
              interleaving.cpp older_signatures.cpp program_table.cpp sanitizer_log.cpp source_lines.cpp
              ubsan_checks.cpp summary.cpp summary_limits.cpp text_report.cpp
              USES protocol text LIBRARIES nlohmann_json::nlohmann_json)
