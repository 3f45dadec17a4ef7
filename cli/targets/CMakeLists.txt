refrace_layer(cli/targets DRIVER SOURCES availability.cpp build.cpp build_cache.cpp catalogue.cpp
              compiler_arguments.cpp library_build.cpp
              USES cli/base)
