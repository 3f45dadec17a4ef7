// ThreadSanitizer's annotations, for a target that calls them in every build. Under `race`, TSan's
// own definitions take the place of these.
//
// Those that claim an order do nothing: they make up for fences and assembly that TSan cannot see,
// and we can. Those that excuse a race are heeded.
#include "hooks/annotations.hpp"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "hooks/engine_lock.hpp"
#include "hooks/hook.hpp"

namespace refrace {
namespace {

struct Benign {
  std::uintptr_t begin;
  std::uintptr_t end;

  bool operator==(const Benign&) const = default;
  bool overlaps(const MemoryUse& use) const {
    const auto address = reinterpret_cast<std::uintptr_t>(use.address);
    return address < end && begin < address + use.size;
  }
};

std::vector<Benign>& benign_ranges() {
  static auto* ranges = new std::vector<Benign>;
  return *ranges;
}

void declare_benign(const volatile void* address, std::size_t size) {
  // A target that declares one in every object must not fill the memory.
  constexpr std::size_t kMostKept = 4096;
  static constinit EngineLock ranges_lock;
  const std::lock_guard lock(ranges_lock);
  const auto begin = reinterpret_cast<std::uintptr_t>(address);
  std::vector<Benign>& ranges = benign_ranges();
  if (std::ranges::count(ranges, Benign{begin, begin + size}) != 0) return;
  if (ranges.size() == kMostKept) ranges.erase(ranges.begin() + kMostKept / 2);
  ranges.push_back({begin, begin + size});
}

void ignore_accesses(int delta) {
  if (Scheduler* scheduler = current_scheduler()) scheduler->memory().ignore_accesses(delta);
}

}  // namespace

bool is_declared_benign(const Race& race) {
  return std::ranges::any_of(benign_ranges(), [&](const Benign& range) {
    return range.overlaps(race.earlier) && range.overlaps(race.later);
  });
}

// By an assembler name, since the sanitizers' headers declare each with parameters of its own.
#define REFRACE_ANNOTATION(name, ...)                          \
  [[gnu::weak]] long annotation##name(__VA_ARGS__) asm(#name); \
  long annotation##name(__VA_ARGS__)
#define REFRACE_IDLE(name) \
  REFRACE_ANNOTATION(name) { return 0; }
#define REFRACE_IGNORING(name, delta) \
  REFRACE_ANNOTATION(name) {          \
    ignore_accesses(delta);           \
    return 0;                         \
  }

REFRACE_ANNOTATION(AnnotateBenignRaceSized, const char*, int, void* address, std::size_t size) {
  declare_benign(address, size);
  return 0;
}
REFRACE_ANNOTATION(AnnotateBenignRace, const char*, int, void* address) {
  declare_benign(address, 1);
  return 0;
}
REFRACE_ANNOTATION(WTFAnnotateBenignRaceSized, const char*, int, void* address, std::size_t size) {
  declare_benign(address, size);
  return 0;
}

REFRACE_IGNORING(AnnotateIgnoreReadsBegin, 1)
REFRACE_IGNORING(AnnotateIgnoreReadsEnd, -1)
REFRACE_IGNORING(AnnotateIgnoreWritesBegin, 1)
REFRACE_IGNORING(AnnotateIgnoreWritesEnd, -1)
REFRACE_IGNORING(__tsan_ignore_thread_begin, 1)
REFRACE_IGNORING(__tsan_ignore_thread_end, -1)

REFRACE_IDLE(__tsan_acquire)
REFRACE_IDLE(__tsan_release)
REFRACE_IDLE(__tsan_mutex_create)
REFRACE_IDLE(__tsan_mutex_destroy)
REFRACE_IDLE(__tsan_mutex_pre_lock)
REFRACE_IDLE(__tsan_mutex_post_lock)
REFRACE_IDLE(__tsan_mutex_pre_unlock)
REFRACE_IDLE(__tsan_mutex_post_unlock)
REFRACE_IDLE(__tsan_mutex_pre_signal)
REFRACE_IDLE(__tsan_mutex_post_signal)
REFRACE_IDLE(__tsan_mutex_pre_divert)
REFRACE_IDLE(__tsan_mutex_post_divert)
REFRACE_IDLE(__tsan_check_no_mutexes_held)
REFRACE_IDLE(__tsan_external_register_tag)
REFRACE_IDLE(__tsan_external_register_header)
REFRACE_IDLE(__tsan_external_assign_tag)
REFRACE_IDLE(__tsan_external_read)
REFRACE_IDLE(__tsan_external_write)
REFRACE_IDLE(__tsan_get_current_fiber)
REFRACE_IDLE(__tsan_create_fiber)
REFRACE_IDLE(__tsan_destroy_fiber)
REFRACE_IDLE(__tsan_switch_to_fiber)
REFRACE_IDLE(__tsan_set_fiber_name)
REFRACE_IDLE(__tsan_flush_memory)
REFRACE_IDLE(AnnotateHappensBefore)
REFRACE_IDLE(AnnotateHappensAfter)
REFRACE_IDLE(AnnotateCondVarSignal)
REFRACE_IDLE(AnnotateCondVarSignalAll)
REFRACE_IDLE(AnnotateCondVarWait)
REFRACE_IDLE(AnnotateMutexIsNotPHB)
REFRACE_IDLE(AnnotateMutexIsUsedAsCondVar)
REFRACE_IDLE(AnnotateRWLockCreate)
REFRACE_IDLE(AnnotateRWLockCreateStatic)
REFRACE_IDLE(AnnotateRWLockDestroy)
REFRACE_IDLE(AnnotateRWLockAcquired)
REFRACE_IDLE(AnnotateRWLockReleased)
REFRACE_IDLE(AnnotatePCQCreate)
REFRACE_IDLE(AnnotatePCQDestroy)
REFRACE_IDLE(AnnotatePCQPut)
REFRACE_IDLE(AnnotatePCQGet)
REFRACE_IDLE(AnnotateTraceMemory)
REFRACE_IDLE(AnnotateFlushState)
REFRACE_IDLE(AnnotateNewMemory)
REFRACE_IDLE(AnnotateNoOp)
REFRACE_IDLE(AnnotateExpectRace)
REFRACE_IDLE(AnnotateFlushExpectedRaces)
REFRACE_IDLE(AnnotateEnableRaceDetection)
REFRACE_IDLE(AnnotateIgnoreSyncBegin)
REFRACE_IDLE(AnnotateIgnoreSyncEnd)
REFRACE_IDLE(AnnotatePublishMemoryRange)
REFRACE_IDLE(AnnotateUnpublishMemoryRange)
REFRACE_IDLE(AnnotateThreadName)
REFRACE_IDLE(AnnotateMemoryIsInitialized)
REFRACE_IDLE(AnnotateMemoryIsUninitialized)
REFRACE_IDLE(WTFAnnotateHappensBefore)
REFRACE_IDLE(WTFAnnotateHappensAfter)
REFRACE_IDLE(RunningOnValgrind)

}  // namespace refrace
