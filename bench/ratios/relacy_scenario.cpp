// scenario.ops for Relacy, which checks only code that is written with its own atomics. So the
// counting protocol of libstdc++'s shared_ptr is written out here, with the same memory orders.
// Runs EXECUTIONS random schedules.
#include <relacy/relacy.hpp>

namespace {

struct Block {
  rl::atomic<int> strong;
  rl::atomic<int> weak;
  rl::var<int> value;

  Block() {
    strong($).store(1, rl::mo_relaxed);
    weak($).store(1, rl::mo_relaxed);
    value($) = 1;
  }

  // Acquire and release: each pairs with the same operation in every other thread.
  void retain() { strong($).fetch_add(1, rl::mo_acq_rel); }
  void retain_weak() { weak($).fetch_add(1, rl::mo_acq_rel); }
  void release() {
    if (strong($).fetch_sub(1, rl::mo_acq_rel) != 1) return;
    value($) = 0;
    rl::atomic_thread_fence(rl::mo_acq_rel, $);
    release_weak();
  }
  void release_weak() {
    if (weak($).fetch_sub(1, rl::mo_acq_rel) != 1) return;
    rl::atomic_thread_fence(rl::mo_acq_rel, $);
    delete this;
  }
  bool upgrade() {
    int seen = strong($).load(rl::mo_relaxed);
    while (seen != 0) {
      if (strong($).compare_exchange_weak(seen, seen + 1, rl::mo_acq_rel, rl::mo_relaxed)) {
        return true;
      }
    }
    return false;
  }
};

struct Scenario : rl::test_suite<Scenario, 3> {
  Block* block = nullptr;

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): that is how Relacy finds it
  void before() {
    block = new Block;
    block->retain();
    block->retain_weak();
  }

  void thread(unsigned index) {
    if (index == 0) {
      block->retain();
      block->release();
      block->release();
    } else if (index == 1) {
      block->retain_weak();
      block->release();
      if (block->upgrade()) block->release();
      block->release_weak();
    } else {
      if (block->upgrade()) {
        RL_ASSERT(block->value($) == 1);
        block->release();
      }
      block->release_weak();
    }
  }
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  rl::test_params parameters;
  parameters.search_type = rl::sched_random;
  parameters.iteration_count = std::strtoull(argv[1], nullptr, 10);
  return rl::simulate<Scenario>(parameters) ? 0 : 1;
}
