refrace_layer(generate SOURCES builder.cpp bulk.cpp call_programs.cpp carry_over.cpp generate.cpp mutate.cpp
              op_shape.cpp swarm.cpp USES program)
