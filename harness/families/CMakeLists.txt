# Where a line could mean several rows, the first here wins.
# Apart, since families give the same short names to their own parts.
refrace_layer(families APART SOURCES handles.cpp weak_handles.cpp slots.cpp weak_slots.cpp queries.cpp
              associations.cpp bulk_handles.cpp this_in_destructor.cpp drop_and_upgrade_variants.cpp
              waits.cpp aliases.cpp compare_exchanges.cpp guards.cpp USES exec generate)
