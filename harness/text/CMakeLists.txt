refrace_layer(text DRIVER SOURCES layout.cpp numbers.cpp LIBRARIES fmt::fmt utf8cpp)
