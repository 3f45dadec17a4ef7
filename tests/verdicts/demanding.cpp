// A pointer that asks much of the machine, in the way that MODE names.
#include <fcntl.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <array>
#include <atomic>

#include "../adapters/intrusive.hpp"

namespace {

constexpr std::size_t kMiB = std::size_t{1} << 20;

void* filled(void* block, std::size_t size) {
  std::memset(block, 1, size);
  asm volatile("" : : "r"(block) : "memory");
  return block;
}

void* new_block(std::size_t size) { return filled(std::malloc(size), size); }

// Stands for work that the scheduler neither sees nor skips.
void compute(long rounds) {
  for (; rounds > 0; --rounds) asm volatile("");
}

template <std::size_t Size>
[[gnu::noinline]] void use_frame() {
  std::array<char, Size> frame;
  filled(frame.data(), Size);
}

// NOLINTNEXTLINE(misc-no-recursion): that is the point
[[gnu::noinline]] void recurse_in_large_frames(const volatile char* outer) {
  std::array<volatile char, kMiB> frame;
  frame[0] = *outer;
  if (frame[0] == 0) recurse_in_large_frames(frame.data());
  frame[1] = 0;
}

// The scheduler knows nothing of file locks.
void block_for_ever() {
  for (int i = 0; i < 2; ++i) flock(open(".", O_RDONLY), LOCK_EX);
}

// Only free-running threads have their sleeps made exact.
bool runs_freely() { return prctl(PR_GET_TIMERSLACK) == 1; }
bool is_first_of_all_processes() { return open("marker", O_CREAT | O_EXCL, 0600) >= 0; }

// Sequentially consistent throughout.
std::array<std::atomic<void*>, 60> cache;
std::atomic<unsigned> cached = 0;

struct Count {
  std::atomic<int> owners = 1;
  void* buffer = mode("large-objects") ? new_block(kMiB) : nullptr;

  Count() {
    if (mode("slow")) compute(2'000'000);
    if (mode("busy")) compute(100'000);
    if (mode("blocks-once") && is_first_of_all_processes()) block_for_ever();
    if (mode("blocks-freely") && runs_freely()) block_for_ever();
  }
  ~Count() {
    std::free(buffer);
    if (mode("frame-of-7")) use_frame<7 * kMiB>();
    if (mode("frame-of-40")) use_frame<40 * kMiB>();
    if (const volatile char zero = 0; mode("endless-frames")) recurse_in_large_frames(&zero);
    if (mode("leaks-1")) new_block(kMiB);
    if (mode("leaks-16")) new_block(16 * kMiB);
    if (mode("large-cache")) std::free(cache[cached++ % cache.size()].exchange(new_block(kMiB)));
  }
  void add() {
    if (++owners > 1000 && mode("leaks-in-bulk")) new_block(kMiB);
  }
  bool remove() { return --owners == 0; }
};

}  // namespace

REFRACE_TARGET(Intrusive<Count>, "demanding");
