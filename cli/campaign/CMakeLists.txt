refrace_layer(cli/campaign DRIVER SOURCES corpus.cpp coverage.cpp finding_groups.cpp folder.cpp
              merge.cpp publish.cpp records.cpp summarise.cpp target_names.cpp
              USES cli/search pages)
