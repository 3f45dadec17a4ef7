refrace_layer(worker SOURCES churn.cpp complete_search.cpp explore_job.cpp job.cpp judge.cpp leaked_blocks.cpp lost_objects.cpp
              main.cpp prove_job.cpp replay_jobs.cpp session.cpp weakened_orders.cpp USES protocol hooks declared)
