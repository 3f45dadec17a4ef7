refrace_layer(program SOURCES call_syntax.cpp calls.cpp declaration.cpp lines.cpp op_table.cpp parse.cpp parse_ops.cpp print.cpp program.cpp
              result_value.cpp suggest.cpp thread_name.cpp weakening.cpp)
