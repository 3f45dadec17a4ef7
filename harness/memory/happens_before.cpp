#include "memory/happens_before.hpp"

#include <algorithm>
#include <utility>

namespace refrace {
namespace {

// Every access to a large atomic is to all of it, so its first bytes stand for the rest.
std::size_t synchronising_size(const Access& access) {
  return std::min<std::size_t>(access.size, sizeof(Word128));
}

// A clock is a whole number of these, and of just one for up to three threads beside thread 0.
constexpr std::uint32_t kLanes = 8;
using Lanes [[gnu::vector_size(kLanes * sizeof(Epoch)), gnu::aligned(alignof(Epoch))]] = Epoch;

Lanes* lanes(Epoch* clock) { return reinterpret_cast<Lanes*>(clock); }

}  // namespace

void HappensBefore::reset(ThreadId last, bool old_values) {
  static_assert((kWritesKept & (kWritesKept - 1)) == 0);
  width_ = (place(last, true) + kLanes) / kLanes * kLanes;
  ring_mask_ = old_values ? kWritesKept - 1 : 0;
  clocks_used_ = 0;
  new_clock();
  scratch_ = new_clock();
  threads_.clear();
  for (ThreadId thread = 0; thread <= last; ++thread) start_thread(thread);
  words_.resize(1);
  unused_words_ = 0;
  first_words_.clear();
}

void HappensBefore::start_thread(ThreadId id) {
  if (id == threads_.size()) {
    if (place(id, true) >= width_) widen();
    threads_.push_back({.now = new_clock(), .read = new_clock(), .fenced = new_clock()});
  } else {
    copy(threads_[id].read, 0);
    copy(threads_[id].fenced, 0);
    threads_[id].fence = 0;
  }
  tick(id);
  threads_[id].first = epoch(id);
}

void HappensBefore::order_after(ThreadId later, ThreadId earlier) {
  join(threads_[later].now, threads_[earlier].now);
  compiler_barrier(earlier);
  compiler_barrier(later);
}

void HappensBefore::widen() {
  const std::size_t narrow = std::exchange(width_, 2 * width_);
  clocks_.resize(std::max(clocks_.size(), std::size_t{clocks_used_} * width_));
  for (Clock clock = clocks_used_; clock-- > 0;) {
    if (clock != 0) std::copy_n(&clocks_[clock * narrow], narrow, at(clock));
    std::fill_n(at(clock) + narrow, narrow, 0);
  }
}

HappensBefore::Clock HappensBefore::new_clock() {
  const Clock clock = clocks_used_++;
  const std::size_t needed = std::size_t{clocks_used_} * width_;
  if (needed > clocks_.size()) clocks_.resize(2 * needed);
  *lanes(at(clock)) = Lanes{};
  if (width_ > kLanes) std::fill_n(at(clock), width_, 0);
  return clock;
}

[[gnu::always_inline]] inline void HappensBefore::copy(Clock into, Clock from) {
  if (width_ == kLanes) [[likely]] {
    *lanes(at(into)) = *lanes(at(from));
  } else {
    std::copy_n(at(from), width_, at(into));
  }
}

[[gnu::always_inline]] inline void HappensBefore::join(Clock into, Clock from) {
  if (from == 0) return;
  Lanes* target = lanes(at(into));
  const Lanes* source = lanes(at(from));
  const Lanes* const end = source + width_ / kLanes;
  do {
    *target = *target > *source ? *target : *source;
    ++target;
  } while (++source != end);
}

void HappensBefore::tick(ThreadId thread) {
  Epoch* now = at(threads_[thread].now);
  now[place(thread, false)] = ++now[place(thread, true)];
}

void HappensBefore::compiler_barrier(ThreadId thread) {
  threads_[thread].barrier = epoch(thread);
  tick(thread);
}

HappensBefore::Word& HappensBefore::word(std::uint32_t& first, std::uint16_t name) {
  for (std::uint32_t index = first; index != 0; index = words_[index].next) {
    if (words_[index].name == name) return words_[index];
  }
  std::uint32_t index = unused_words_;
  if (index != 0) {
    unused_words_ = words_[index].next;
  } else {
    index = words_.size();
    words_.emplace_back();
  }
  Word& added = words_[index];
  added.next = std::exchange(first, index);
  added.name = name;
  added.current = added.writes = 0;
  return added;
}

HappensBefore::Clock HappensBefore::released(const Word& word, std::uint32_t age) const {
  return age < word.writes ? word.released[(word.writes - 1 - age) & ring_mask_] : 0;
}

// C++ has no atomics of two sizes on one word. A read of such is taken to read each byte's write.
[[gnu::always_inline]] inline void HappensBefore::join_newest(Clock into, std::uint32_t first,
                                                              std::uint8_t bytes) {
  for (std::uint32_t index = first; index != 0; index = words_[index].next) {
    if ((words_[index].current & bytes) != 0) join(into, released(words_[index], 0));
  }
}

void HappensBefore::read(ThreadId thread, const Access& access) {
  const Clock into = acquires(access.order) ? threads_[thread].now : threads_[thread].read;
  for_each_granule(reinterpret_cast<std::uintptr_t>(access.address), synchronising_size(access),
                   [&](std::uintptr_t granule, std::uint8_t bytes) {
                     std::uint32_t& first = first_words_[granule];
                     if (access.age == 0) return join_newest(into, first, bytes);
                     join(into, released(word(first, bytes), access.age));
                   });
}

void HappensBefore::write(ThreadId id, const Access& access) {
  const Thread& thread = threads_[id];
  const bool is_volatile = access.source == Source::Volatile;
  const auto write_part = [&](std::uintptr_t granule, std::uint8_t bytes) {
    std::uint32_t& first = first_words_[granule];
    copy(scratch_, releases(access.order) ? thread.now : thread.fenced);
    if (is_volatile) at(scratch_)[place(id, false)] = thread.barrier;
    // Only an update carries a release sequence on.
    if (access.act != Act::Store) join_newest(scratch_, first, bytes);
    for (std::uint32_t index = first; index != 0; index = words_[index].next) {
      words_[index].current &= ~bytes;
    }
    Word& written = word(first, bytes);
    written.current = bytes;
    Clock& slot = written.released[written.writes++ & ring_mask_];
    if (slot == 0) slot = new_clock();
    copy(slot, scratch_);
  };
  for_each_granule(reinterpret_cast<std::uintptr_t>(access.address), synchronising_size(access),
                   write_part);
  if (is_volatile) {
    tick(id);
  } else if (releases(access.order)) {
    compiler_barrier(id);
  }
}

void HappensBefore::fence(ThreadId id, Order order) {
  Thread& thread = threads_[id];
  if (acquires(order)) join(thread.now, thread.read);
  if (releases(order)) {
    copy(thread.fenced, thread.now);
    thread.fence = epoch(id);
  }
  compiler_barrier(id);
}

void HappensBefore::fence_all_threads() {
  copy(scratch_, 0);
  for (const Thread& thread : threads_) join(scratch_, thread.now);
  for (std::size_t id = 0; id < threads_.size(); ++id) {
    join(threads_[id].now, scratch_);
    fence(id, Order::SeqCst);
  }
}

HappensBefore::Clock HappensBefore::lock(const volatile void* key) {
  const auto address = reinterpret_cast<std::uintptr_t>(key);
  Word& found = word(first_words_[address & ~(kGranule - 1)], 256 + address % kGranule);
  Clock& clock = found.released[0];
  if (clock == 0) clock = new_clock();
  if (std::exchange(found.writes, 1) == 0) copy(clock, 0);
  return clock;
}

void HappensBefore::release(ThreadId thread, const volatile void* key) {
  join(lock(key), threads_[thread].now);
  compiler_barrier(thread);
}

void HappensBefore::acquire(ThreadId thread, const volatile void* key) {
  join(threads_[thread].now, lock(key));
  compiler_barrier(thread);
}

void HappensBefore::forget(const volatile void* begin, std::size_t size) {
  first_words_.for_each_set(reinterpret_cast<std::uintptr_t>(begin), size,
                            [&](std::uintptr_t, std::uint32_t& first) {
                              while (first != 0) {
                                const std::uint32_t next = words_[first].next;
                                words_[first].next = std::exchange(unused_words_, first);
                                first = next;
                              }
                            });
}

}  // namespace refrace
