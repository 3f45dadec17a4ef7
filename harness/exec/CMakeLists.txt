refrace_layer(exec SOURCES action.cpp binding.cpp calls.cpp execution.cpp family.cpp ledger.cpp
              USES refrace_api refrace_model refrace_sched Boost::headers)
