# What the engine and the command both need of stress and of comparisons.
refrace_layer(workload SOURCES answers.cpp widen.cpp USES protocol)
