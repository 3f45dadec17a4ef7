refrace_layer(model SOURCES checker.cpp model.cpp state.cpp USES program LIBRARIES Boost::headers)
