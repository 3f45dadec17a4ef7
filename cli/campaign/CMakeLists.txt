refrace_layer(cli/campaign DRIVER SOURCES cause.cpp corpus.cpp coverage.cpp finding_groups.cpp
              finding_record.cpp folder.cpp merge.cpp migration.cpp publish.cpp record_json.cpp
              records.cpp regressions.cpp reproducer_paths.cpp run_record.cpp
              summarise.cpp target_names.cpp
              USES cli/search cli/bench pages)
