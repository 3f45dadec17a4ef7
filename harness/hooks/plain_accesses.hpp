// A plain access that a hook makes for the target.
#pragma once

#include "hooks/hook.hpp"
#include "memory/sanitizer.hpp"

namespace refrace {

// Shows it to ASan and to the race check, before it is made.
[[gnu::always_inline]] inline void check_plain_access(const volatile void* address,
                                                      std::size_t size, bool writes, void* pc) {
  sanitizer::check_access(address, size, writes, pc);
  if (Scheduler* scheduler = current_scheduler()) {
    scheduler->memory().plain(address, size, writes, pc);
  }
}

}  // namespace refrace
