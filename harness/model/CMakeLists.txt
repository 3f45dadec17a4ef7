refrace_layer(model SOURCES checker.cpp model.cpp state.cpp USES refrace_program Boost::headers)
