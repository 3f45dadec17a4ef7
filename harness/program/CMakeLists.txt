refrace_layer(program SOURCES builder.cpp drafting.cpp generate.cpp lines.cpp mutate.cpp nearest.cpp
              op_shape.cpp op_table.cpp parse.cpp parse_ops.cpp past.cpp print.cpp program.cpp shrink.cpp
              simplify.cpp weakening.cpp)
