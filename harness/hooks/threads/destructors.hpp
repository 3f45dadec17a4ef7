// The destructors of `thread_local` variables and of keys. A pooled carrier never exits, so these
// stand in for the C library on the thread that it carries.
#pragma once

namespace refrace {

// As such a thread begins.
void forget_thread_destructors();
void run_thread_local_destructors();
void run_key_destructors();

}  // namespace refrace
