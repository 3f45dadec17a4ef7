// x86-TSO as a machine (Owens, Sarkar and Sewell, TPHOLs 2009): each thread's stores wait in a
// queue, and leave it for memory at any moment. It shares nothing with WeakMemory.
#pragma once

#include "axioms.hpp"

namespace refrace::test {

// Orders mean nothing here. A fence is mfence, and an exchange or a compare-exchange is locked.
std::set<Values> outcomes_on_store_buffers(const Litmus& litmus);

}  // namespace refrace::test
