refrace_layer(sched SOURCES call_stack.cpp exhaustive.cpp fiber_switcher.cpp interrupts.cpp run_log.cpp scheduler.cpp
              strategy.cpp thread_stack.cpp thread_switcher.cpp tracing.cpp waiting.cpp
              USES memory LIBRARIES Boost::thread Boost::context)
