// The targets runtime-lockfree and runtime-spinlock, and their -shipped forms.
#include "objects.hpp"

REFRACE_TARGET(under_test::Objects, under_test::kRuntimeName);
