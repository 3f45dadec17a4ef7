// Is told what the running thread does to memory, beside its atomics, for a search that must know
// which steps of two threads commute.
#pragma once

#include <cstddef>

#include "memory/access.hpp"
#include "program/program.hpp"

namespace refrace {

class MemoryWatcher {
 public:
  // With weak memory, before a load or a compare-exchange is offered old values.
  virtual void may_read_old_value(const Access& load) = 0;
  // By a primitive, such as a lock or a futex.
  virtual void used(const volatile void* address, std::size_t size, bool writes) = 0;
  virtual void accessed_plainly(const volatile void* address, std::size_t size, bool writes) = 0;
  // These two only with weak memory.
  virtual void fenced_with_seq_cst() = 0;
  virtual void drained() = 0;
  // It has done what any step of another thread may depend on.
  virtual void reached_all_threads() = 0;
  virtual void ordered_after(ThreadId later, ThreadId earlier) = 0;

  virtual void allocated(const volatile void* block, std::size_t size) = 0;
  virtual void freed(const volatile void* block, std::size_t size) = 0;
  // With heap reuse: it has looked for a freed block of this size, or has taken or added one.
  virtual void used_freed_blocks(std::size_t size, bool changes) = 0;

 protected:
  ~MemoryWatcher() = default;
};

}  // namespace refrace
