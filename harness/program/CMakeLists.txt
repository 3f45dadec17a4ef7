refrace_layer(program SOURCES lines.cpp op_table.cpp parse.cpp parse_ops.cpp print.cpp program.cpp
              suggest.cpp weakening.cpp)
