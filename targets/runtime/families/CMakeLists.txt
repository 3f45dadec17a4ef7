# Finishing hooks run in this order: immortals.cpp ends the last objects, and only then may
# bridging.cpp close the registry of their types.
refrace_layer(runtime_families APART SOURCES support.cpp pool_shadow.cpp pools.cpp unowned.cpp
              policies.cpp immortals.cpp destructors.cpp variables.cpp exchanges.cpp mistakes.cpp
              limits.cpp class_model.cpp classes.cpp bridging.cpp shared_values.cpp boxes.cpp
              compiled_claims.cpp holders.cpp rings.cpp
              USES families)
