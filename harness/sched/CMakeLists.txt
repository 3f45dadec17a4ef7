refrace_layer(sched SOURCES call_stack.cpp exhaustive.cpp fiber_switcher.cpp interleaving_coverage.cpp interrupts.cpp offstage.cpp
              own_threads.cpp repeat_watch.cpp run_log.cpp scheduler.cpp strategy.cpp test_runs.cpp
              thread_stack.cpp thread_storage.cpp thread_switcher.cpp tracing.cpp variation.cpp waiting.cpp
              USES memory LIBRARIES Boost::thread Boost::context)
