// Relacy's full search of a program that is given as one word for each thread, and prints how many
// schedules it has. proof_ratios.cpp has the letters. Relacy checks only code that is written with
// its own atomics, so the counting protocol of libstdc++'s shared_ptr is written out here.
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

char** words = nullptr;

template <unsigned Threads>
struct Program : rl::test_suite<Program<Threads>, Threads> {
  Block* block = nullptr;

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): that is how Relacy finds it
  void before() {
    block = new Block;
    for (unsigned index = 1; index < Threads; ++index) {
      words[index][0] == 'u' ? block->retain_weak() : block->retain();
    }
  }

  void thread(unsigned index) {
    for (const char* letter = words[index]; *letter != '\0'; ++letter) {
      if (*letter == 'c') block->retain();
      if (*letter == 'w') block->retain_weak();
      if (*letter == 'd' || (*letter == 'u' && block->upgrade())) block->release();
      if (*letter == 'x') block->release_weak();
    }
  }
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3 && argc != 4) return 2;
  words = argv + 1;
  rl::test_params parameters;
  parameters.search_type = rl::sched_full;
  parameters.output_stream = parameters.progress_stream = &std::cerr;
  const bool is_clean =
      argc == 3 ? rl::simulate<Program<2>>(parameters) : rl::simulate<Program<3>>(parameters);
  std::cout << parameters.stop_iteration << '\n';
  return is_clean ? 0 : 1;
}
