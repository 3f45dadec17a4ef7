#include "glib_object.hpp"

REFRACE_TARGET(GLibObject, "glib-object");
