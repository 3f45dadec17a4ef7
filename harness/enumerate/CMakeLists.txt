refrace_layer(enumerate SOURCES enumerator.cpp likeness.cpp set_ups.cpp vocabulary.cpp USES program
              LIBRARIES Boost::headers)
