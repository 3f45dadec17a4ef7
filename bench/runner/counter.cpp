// The one job of the program whose atomics are hooks: `count OPERATION...`. Under callgrind, it
// also leaves a dump of each.
#include <valgrind/callgrind.h>

#include <cerrno>
#include <cstddef>

#include "runner.hpp"
#include "tally.hpp"

namespace refrace::bench {
namespace {

void note_allocation(std::size_t size) {
  ++tally.allocations;
  tally.bytes += size;
}

}  // namespace

void do_job(const std::string& /*job*/, std::span<const std::string> arguments) {
  for (const std::string& name : arguments) {
    Scene scene(operation_named(name));
    scene.run(kCountedTimes);
    tally = {};
    CALLGRIND_START_INSTRUMENTATION;
    CALLGRIND_ZERO_STATS;
    CALLGRIND_TOGGLE_COLLECT;
    scene.run(kCountedTimes);
    CALLGRIND_TOGGLE_COLLECT;
    CALLGRIND_DUMP_STATS_AT(name.c_str());
    const Tally seen = tally;
    dprintf(kAnswers, "%s %lu %lu %lu %lu %lu %lu %lu\n", name.c_str(), kCountedTimes,
            seen.locking_atomics, seen.other_atomics, seen.large_atomics, seen.irregular_atomics,
            seen.allocations, seen.bytes);
  }
}

}  // namespace refrace::bench

// These take the place of glibc's, for shared libraries and operator new too. They are weak, so
// that a target with an allocator of its own still links.
extern "C" {
void* __libc_malloc(std::size_t size);
void* __libc_calloc(std::size_t count, std::size_t size);
void* __libc_realloc(void* block, std::size_t size);
void* __libc_memalign(std::size_t alignment, std::size_t size);

[[gnu::weak]] void* malloc(std::size_t size) noexcept {
  refrace::bench::note_allocation(size);
  return __libc_malloc(size);
}

[[gnu::weak]] void* calloc(std::size_t count, std::size_t size) noexcept {
  refrace::bench::note_allocation(count * size);
  return __libc_calloc(count, size);
}

[[gnu::weak]] void* realloc(void* block, std::size_t size) noexcept {
  refrace::bench::note_allocation(size);
  return __libc_realloc(block, size);
}

[[gnu::weak]] void* memalign(std::size_t alignment, std::size_t size) noexcept {
  refrace::bench::note_allocation(size);
  return __libc_memalign(alignment, size);
}

[[gnu::weak]] void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  return memalign(alignment, size);
}

[[gnu::weak]] int posix_memalign(void** block, std::size_t alignment, std::size_t size) noexcept {
  *block = memalign(alignment, size);
  return *block != nullptr ? 0 : ENOMEM;
}
}
