refrace_layer(worker SOURCES churn.cpp explore_job.cpp job.cpp judge.cpp leaked_blocks.cpp lost_objects.cpp
              main.cpp replay_jobs.cpp session.cpp weakened_orders.cpp USES protocol hooks declared)
