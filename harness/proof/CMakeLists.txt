refrace_layer(proof SOURCES call_shapes.cpp locations.cpp loop_watch.cpp reduced_path.cpp reduction.cpp
              step_recorder.cpp USES sched enumerate)
