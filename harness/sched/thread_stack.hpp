// The stack of a thread or fiber that runs the target's code.
#pragma once

#include <boost/thread/thread_only.hpp>

namespace refrace {

// What a thread would get without refrace, and room for all that instrumentation adds to its
// frames. Only the pages that it touches cost memory.
const boost::thread::attributes& target_thread_attributes();

}  // namespace refrace
