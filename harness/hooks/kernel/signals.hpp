// What a call that waits needs to know of signals.
#pragma once

#include <csignal>
#include <cstdint>

namespace refrace {

// The mask that ppoll() and its kin wait under. With null, the thread keeps its own.
class TemporaryMask {
 public:
  explicit TemporaryMask(const sigset_t* mask);
  TemporaryMask(const TemporaryMask&) = delete;
  TemporaryMask& operator=(const TemporaryMask&) = delete;
  ~TemporaryMask();

  // Takes the signals that were waiting for it. Returns whether a handler ran.
  bool lets_a_handler_run() const;

 private:
  bool in_force_;
  std::uint64_t outer_ = 0;
};

}  // namespace refrace
