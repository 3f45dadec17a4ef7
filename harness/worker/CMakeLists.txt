refrace_layer(worker SOURCES explore_job.cpp job.cpp main.cpp replay_jobs.cpp session.cpp
              weakened_orders.cpp USES protocol hooks)
