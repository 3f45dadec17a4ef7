refrace_layer(cli/testing DRIVER SOURCES junit.cpp test_list.cpp test_search.cpp test_triage.cpp
              USES cli/search pages)
