refrace_layer(protocol SOURCES record.hpp USES exec proof)
# It has only headers.
set_target_properties(refrace_protocol PROPERTIES LINKER_LANGUAGE CXX)
