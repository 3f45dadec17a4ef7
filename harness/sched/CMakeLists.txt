refrace_layer(sched SOURCES exhaustive.cpp fiber_switcher.cpp run_log.cpp scheduler.cpp strategy.cpp
              thread_switcher.cpp weak_memory.cpp USES program LIBRARIES Boost::thread Boost::context)
