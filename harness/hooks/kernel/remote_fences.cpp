// The calls by which one thread makes a fence on all: membarrier(2), and those that change a
// mapping, for which the kernel must interrupt every processor that runs this process.
#include <linux/membarrier.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include <algorithm>
#include <atomic>
#include <cstdarg>

#include "hooks/hook.hpp"
#include "hooks/kernel/system_call.hpp"
#include "hooks/process.hpp"

REFRACE_NEXT(mmap);
REFRACE_NEXT(mremap);
REFRACE_NEXT(munmap);
REFRACE_NEXT(mprotect);
REFRACE_NEXT(madvise);

namespace refrace {
namespace {

// Relaxed throughout: it guards no data.
constinit std::atomic<bool> receives_global_expedited = false;

void fence_all_threads(void* pc) {
  this_thread.fences.fence(Order::SeqCst);
  if (Scheduler* scheduler = current_scheduler()) {
    scheduler->memory().fence_all_threads();
    scheduler->observe({.act = Act::Fence, .order = Order::SeqCst, .pc = pc});
  }
}

bool fences_own_threads(int command) {
  switch (command) {
    case MEMBARRIER_CMD_GLOBAL:
    case MEMBARRIER_CMD_PRIVATE_EXPEDITED:
    case MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE:
    case MEMBARRIER_CMD_PRIVATE_EXPEDITED_RSEQ:
      return true;
    // It succeeds for anyone, and reaches only the processes that have registered.
    case MEMBARRIER_CMD_GLOBAL_EXPEDITED:
      return receives_global_expedited.load(std::memory_order_relaxed);
    default:
      return false;
  }
}

// The kernel itself keeps the registrations, and so gives EPERM and EINVAL where it should.
long ask_kernel(const SystemCall& call) {
  if (call.integer(0) != MEMBARRIER_CMD_GLOBAL || current_scheduler() == nullptr) {
    return make_really(call);
  }
  // The real one takes milliseconds.
  const long offered = real_system_call(SYS_membarrier, MEMBARRIER_CMD_QUERY, call.integer(1), 0);
  return offered < 0 ? offered : (offered & MEMBARRIER_CMD_GLOBAL) != 0 ? 0 : failed(EINVAL);
}

long membarrier(const SystemCall& call) {
  const int command = call.integer(0);
  if (Scheduler* scheduler = current_scheduler()) scheduler->step();
  const long result = ask_kernel(call);
  if (result != 0) return result;
  if (command == MEMBARRIER_CMD_REGISTER_GLOBAL_EXPEDITED) {
    receives_global_expedited.store(true, std::memory_order_relaxed);
  }
  if (fences_own_threads(command)) fence_all_threads(call.pc);
  return 0;
}

int protect(void* begin, std::size_t size, int access, void* pc) {
  Scheduler* scheduler = current_scheduler();
  const bool takes_away = scheduler != nullptr && (access & PROT_WRITE) == 0;
  if (takes_away) scheduler->step();
  const int result = next_mprotect()(begin, size, access);
  if (takes_away && result == 0) fence_all_threads(pc);
  return result;
}

// Code gives pages back to be rid of them, and not for the fence. So that may show in values, but
// it excuses no race.
void note_pages_dropped() {
  if (Scheduler* scheduler = current_scheduler()) scheduler->memory().drain_all_threads();
}

int advise(void* begin, std::size_t size, int advice) {
  const int result = next_madvise()(begin, size, advice);
  if (advice == MADV_DONTNEED || advice == MADV_FREE || advice == MADV_REMOVE) note_pages_dropped();
  return result;
}

void note_unmapped(void* begin, std::size_t size, void* pc) {
  if (Scheduler* scheduler = current_scheduler()) scheduler->memory().freed(begin, size, pc);
  note_pages_dropped();
}

int unmap(void* begin, std::size_t size, void* pc) {
  const int result = next_munmap()(begin, size);
  if (result == 0) note_unmapped(begin, size, pc);
  return result;
}

// With MAP_FIXED it may replace pages that were in use.
void* note_mapped(void* begin, std::size_t size) {
  Scheduler* scheduler = current_scheduler();
  if (scheduler == nullptr || begin == MAP_FAILED) return begin;
  scheduler->memory().forget(begin, size);
  if (heap_watcher != nullptr) heap_watcher->mapped(begin, size);
  return begin;
}

}  // namespace

std::optional<long> emulate_memory_call(const SystemCall& call) {
  if (call.number == SYS_membarrier) return membarrier(call);
  if (current_scheduler() == nullptr) return std::nullopt;
  switch (call.number) {
    case SYS_mprotect:
      return protect(call.pointer<void>(0), call.size(1), call.integer(2), call.pc);
    case SYS_madvise:
      return advise(call.pointer<void>(0), call.size(1), call.integer(2));
    case SYS_munmap:
      return unmap(call.pointer<void>(0), call.size(1), call.pc);
    default:
      return std::nullopt;
  }
}

extern "C" {
int mprotect(void* begin, std::size_t size, int access) noexcept {
  return protect(begin, size, access, REFRACE_CALLER);
}

int madvise(void* begin, std::size_t size, int advice) noexcept {
  return advise(begin, size, advice);
}

int munmap(void* begin, std::size_t size) noexcept { return unmap(begin, size, REFRACE_CALLER); }

void* mmap(void* at, std::size_t size, int access, int flags, int file, off_t offset) noexcept {
  return note_mapped(next_mmap()(at, size, access, flags, file, offset), size);
}

void* mmap64(void* at, std::size_t size, int access, int flags, int file, off_t offset) noexcept {
  return mmap(at, size, access, flags, file, offset);
}

void* mremap(void* old, std::size_t old_size, std::size_t size, int flags, ...) noexcept {
  std::va_list more;
  va_start(more, flags);
  void* const wanted = (flags & MREMAP_FIXED) != 0 ? va_arg(more, void*) : nullptr;
  va_end(more);
  void* const begin = next_mremap()(old, old_size, size, flags, wanted);
  if (begin == MAP_FAILED) return begin;
  const std::size_t kept = begin == old ? std::min(size, old_size) : 0;
  note_unmapped(static_cast<char*>(old) + kept, old_size - kept, REFRACE_CALLER);
  note_mapped(static_cast<char*>(begin) + kept, size - kept);
  return begin;
}
}

}  // namespace refrace
