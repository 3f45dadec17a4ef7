refrace_layer(shrink SOURCES call_edits.cpp shrink.cpp simplify.cpp warm_up.cpp USES program)
