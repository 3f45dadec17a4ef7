refrace_layer(cli/proving DRIVER SOURCES proof.cpp proof_report.cpp USES cli/search)
