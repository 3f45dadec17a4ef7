// The whole folder as one file, so that the runtime's templates are compiled once. The libraries
// and `refrace test` both build this.
#include "accessors.cpp"
#include "blocks.cpp"
#include "classes.cpp"
#include "core_foundation.cpp"
#include "entry_points.cpp"
#include "loader.cpp"
#include "monitors.cpp"
#include "reflection.cpp"
#include "registry.cpp"
#include "root_class.cpp"
#include "sends.cpp"
#include "strings.cpp"
