# `refrace --help` lists the commands in this order.
refrace_layer(cli/commands DRIVER SOURCES audit.cpp audit_report.cpp bench.cpp check.cpp explore.cpp
              explore_report.cpp flags.cpp init.cpp nightly.cpp prove.cpp report.cpp replay.cpp stress.cpp
              targets.cpp test.cpp
              USES cli/nightly cli/proving cli/testing)
