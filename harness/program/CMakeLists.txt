refrace_layer(program SOURCES builder.cpp generate.cpp lines.cpp nearest.cpp op_table.cpp parse.cpp
              parse_ops.cpp print.cpp program.cpp shrink.cpp simplify.cpp weakening.cpp)
