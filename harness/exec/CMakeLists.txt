refrace_layer(exec SOURCES action.cpp binding.cpp calls.cpp clean_up.cpp execution.cpp failing_allocation.cpp
              family.cpp held_guards.cpp item_events.cpp items.cpp ledger.cpp plan.cpp stragglers.cpp
              USES model sched LIBRARIES refrace_api Boost::headers)
