# Where a line could mean several rows, the first here wins.
refrace_layer(families SOURCES handles.cpp weak_handles.cpp slots.cpp weak_slots.cpp queries.cpp
              associations.cpp piles.cpp dying.cpp detours.cpp waits.cpp USES refrace_exec)
