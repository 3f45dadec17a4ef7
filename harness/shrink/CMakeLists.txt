refrace_layer(shrink SOURCES shrink.cpp simplify.cpp warm_up.cpp USES program)
