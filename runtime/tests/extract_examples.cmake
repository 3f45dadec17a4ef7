# Turns the C++ blocks of PAGE into the program OUTPUT. A block that starts with #include or struct
# goes at file scope, and any other becomes a scope in main(). Errors and failed assertions name
# the page's own lines.
file(READ ${PAGE} rest)
set(line 1)
set(declarations "")
set(statements "")

# Moves the first `length` characters of `rest` to `taken`, and counts their lines.
macro(take length)
  string(SUBSTRING "${rest}" 0 ${length} taken)
  string(SUBSTRING "${rest}" ${length} -1 rest)
  string(REGEX REPLACE "[^\n]" "" newlines "${taken}")
  string(LENGTH "${newlines}" count)
  math(EXPR line "${line} + ${count}")
endmacro()

string(FIND "${rest}" "```cpp\n" start)
while(start GREATER_EQUAL 0)
  math(EXPR start "${start} + 7")
  take(${start})
  set(marker "#line ${line} \"${PAGE}\"\n")
  string(FIND "${rest}" "```" end)
  take(${end})
  if(taken MATCHES "^(#include|struct) ")
    string(APPEND declarations "${marker}${taken}")
  else()
    string(APPEND statements "{\n${marker}${taken}}\n")
  endif()
  string(FIND "${rest}" "```cpp\n" start)
endwhile()

if(statements STREQUAL "")
  message(FATAL_ERROR "${PAGE} has no examples")
endif()
file(WRITE ${OUTPUT} "${declarations}int main() {\n${statements}}\n")
