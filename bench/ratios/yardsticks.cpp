// What the runtime is held against, where no built-in target serves.
#include <atomic>
#include <memory>
#include <refrace/target.hpp>

extern "C" void rust_arc_clone_drop(std::uint64_t times);

struct Yardsticks {
  using Strong = std::shared_ptr<refrace::Payload>;
  static Strong make(refrace::Token token) { return std::make_shared<refrace::Payload>(token); }

  struct TwoAtomics {
    std::atomic<std::size_t> count = 1;
    // The orders of a retain and a release, though here they order nothing.
    void operator()() {
      refrace::bench::keep(count.fetch_add(1, std::memory_order_relaxed));
      refrace::bench::keep(count.fetch_sub(1, std::memory_order_release));
    }
  };

  static void declare_benchmarks() {
    refrace::bench::declare<TwoAtomics>("two_atomics");
    const refrace::bench::Operation rust = {
        .name = "rust_clone_drop",
        .create = [](const void* /*plan*/) -> void* { return nullptr; },
        .share = nullptr,
        .run = [](void* /*scene*/, std::uint64_t times) { rust_arc_clone_drop(times); },
        .destroy = [](void* /*scene*/) {},
        .plan = nullptr};
    refrace_bench_declare_operation(&rust);
  }
};
REFRACE_TARGET(Yardsticks, "yardsticks");
