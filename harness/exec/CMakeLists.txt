refrace_layer(exec SOURCES action.cpp binding.cpp calls.cpp execution.cpp family.cpp ledger.cpp
              stragglers.cpp USES model sched LIBRARIES refrace_api Boost::headers)
