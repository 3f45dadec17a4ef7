refrace_layer(generate SOURCES builder.cpp bulk.cpp call_programs.cpp generate.cpp mutate.cpp
              op_shape.cpp swarm.cpp USES program)
