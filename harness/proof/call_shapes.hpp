// What calls do to shared memory, apart from the values. Two operations that always do the same
// need not both be in every program.
#pragma once

#include <functional>

#include "enumerate/forms.hpp"
#include "proof/reduction.hpp"

namespace refrace {

class ShapeRecorder final : public Reduction {
 public:
  // For each operation of a thread's that has run beside other threads, with its place there.
  using Sink = std::function<void(ThreadId thread, std::uint16_t op, const CallShape& shape)>;

  ShapeRecorder(ReductionState& state, Rules rules, Sink sink)
      : Reduction(state, rules), sink_(std::move(sink)) {}

  void observed(const Access& access) override;
  void accessed_plainly(const volatile void* address, std::size_t size, bool writes) override;
  void allocated(const volatile void* block, std::size_t size) override;
  void freed(const volatile void* block, std::size_t size) override;
  void call_begins() override;
  void call_ends(bool is_judged) override;

 private:
  struct Thread {
    CallShape shape;
    std::uint32_t depth = 0;
  };

  void add(std::uint64_t what, const volatile void* address, std::size_t size);

  Sink sink_;
  std::array<Thread, kThreadSlots> threads_;
};

}  // namespace refrace
