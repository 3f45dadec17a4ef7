refrace_layer(testing SOURCES exits.cpp image.cpp jobs.cpp leak_check.cpp outside.cpp policies.cpp
              survey.cpp test_run.cpp test_search.cpp USES worker)
configure_file(test.ld "${REFRACE_LIB_DIR}/test.ld" COPYONLY)
