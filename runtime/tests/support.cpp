#include "support.hpp"

#include <malloc.h>
#include <pthread.h>

#include <cstdlib>
#include <thread>
#include <vector>

namespace {

// Relaxed throughout: counting must not order the threads of a test, or TSan would miss races.
std::atomic<long> block_count{0};
std::atomic<long> byte_count{0};
thread_local int allocations_until_failure = -1;

void count(void* block, long sign) {
  block_count.fetch_add(sign, std::memory_order_relaxed);
  byte_count.fetch_add(sign * static_cast<long>(malloc_usable_size(block)),
                       std::memory_order_relaxed);
}

void* allocate(std::size_t size, std::size_t alignment = alignof(std::max_align_t)) noexcept {
  const bool fail = allocations_until_failure == 0;
  if (allocations_until_failure >= 0) --allocations_until_failure;
  if (fail) return nullptr;
  void* block = memalign(alignment, size);
  if (block != nullptr) count(block, 1);
  return block;
}

struct FatalError {
  refrace::rt::Cause cause;
};

}  // namespace

void* operator new(std::size_t size) {
  void* block = allocate(size);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}
void* operator new(std::size_t size, std::align_val_t alignment) {
  void* block = allocate(size, static_cast<std::size_t>(alignment));
  if (block == nullptr) throw std::bad_alloc();
  return block;
}
void* operator new[](std::size_t size) { return operator new(size); }
void* operator new(std::size_t size, const std::nothrow_t&) noexcept { return allocate(size); }
void* operator new[](std::size_t size, const std::nothrow_t&) noexcept { return allocate(size); }
void operator delete(void* block) noexcept {
  if (block != nullptr) count(block, -1);
  std::free(block);
}
void operator delete(void* block, std::align_val_t) noexcept { operator delete(block); }
void operator delete(void* block, std::size_t, std::align_val_t) noexcept {
  operator delete(block);
}
void operator delete[](void* block) noexcept { operator delete(block); }
void operator delete(void* block, std::size_t) noexcept { operator delete(block); }
void operator delete[](void* block, std::size_t) noexcept { operator delete(block); }

namespace refrace::rt::test {

long live_blocks() { return block_count.load(std::memory_order_relaxed); }
long live_bytes() { return byte_count.load(std::memory_order_relaxed); }

int fail_each_allocation(const std::function<void()>& action,
                         const std::function<void()>& after_failure) {
  for (int failures = 0;; ++failures) {
    allocations_until_failure = failures;
    try {
      action();
      allocations_until_failure = -1;
      return failures;
    } catch (const std::bad_alloc&) {
      after_failure();
    }
  }
}

std::string fatal_cause(const std::function<void()>& action) {
  try {
    action();
  } catch (const FatalError& error) {
    return name_of(error.cause);
  }
  return "none";
}

void race(int threads, const std::function<void(int)>& body) {
  std::atomic<int> waiting{threads};
  std::vector<std::jthread> running;
  running.reserve(threads);
  for (int i = 0; i < threads; ++i) {
    running.emplace_back([&, i] {
      // Relaxed: lines the threads up without ordering them.
      waiting.fetch_sub(1, std::memory_order_relaxed);
      while (waiting.load(std::memory_order_relaxed) > 0) std::this_thread::yield();
      body(i);
    });
  }
}

void run_on_stack(std::size_t bytes, std::function<void()> action) {
  const auto run = [](void* erased) -> void* {
    (*static_cast<std::function<void()>*>(erased))();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  ASSERT_EQ(pthread_attr_setstacksize(&attributes, bytes), 0);
  pthread_t thread;
  ASSERT_EQ(pthread_create(&thread, &attributes, run, &action), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

LeakCheck::LeakCheck()
    : previous_(set_fatal_handler([](Cause cause, const char*) { throw FatalError{cause}; })),
      blocks_(live_blocks()) {}

LeakCheck::~LeakCheck() {
  set_fatal_handler(previous_);
  const long leaked = live_blocks() - blocks_;
  if (!testing::Test::HasFailure()) {  // a failure's message is a block too
    EXPECT_EQ(leaked, 0);
  }
}

void Probe::destroy(Object* self) {
  auto& probe = fields<Probe>(self);
  probe.deaths->fetch_add(1, std::memory_order_relaxed);  // as block_count
  const Script script = std::move(probe.on_death);
  probe.on_death = nullptr;
  if (script) script(self);
  probe.value = -1;  // a write, for TSan to set against every reader
}

namespace {

TEST(FatalHandlerDeathTest, TheDefaultPrintsTheCauseAndAborts) {
  EXPECT_DEATH(Pools<LockFree>::pool_pop(PoolToken{}), "refrace runtime: bad-pool-token: ");
}

TEST(FatalHandlerDeathTest, ReturningAborts) {
  const FatalHandler previous = set_fatal_handler([](Cause, const char*) {});
  EXPECT_DEATH(fatal(Cause::BadPolicy, "detail"), "bad-policy: detail");
  set_fatal_handler(previous);
}

}  // namespace
}  // namespace refrace::rt::test
