refrace_layer(generate SOURCES builder.cpp generate.cpp mutate.cpp op_shape.cpp swarm.cpp
              USES program)
