refrace_layer(declared
  SOURCES call_checker.cpp call_log.cpp fixtures.cpp operations.cpp oracle.cpp oracle_instance.cpp
          order_search.cpp
          results.cpp stale_calls.cpp subject.cpp turning_points.cpp waits.cpp
  USES exec hooks)
