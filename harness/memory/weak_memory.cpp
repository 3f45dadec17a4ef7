#include "memory/weak_memory.hpp"

#include <algorithm>

namespace refrace {
namespace {

template <class Clock>
void join(Clock& into, const Clock& other) {
  for (std::size_t i = 0; i < into.size(); ++i) into[i] = std::max(into[i], other[i]);
}

bool overlap(std::uintptr_t a, std::size_t a_size, std::uintptr_t b, std::size_t b_size) {
  return a < b + b_size && b < a + a_size;
}

}  // namespace

void WeakMemory::reset() {
  threads_ = {};
  location_count_ = 0;
  locks_.clear();
  seq_cst_fences_ = {};
  seq_cst_accesses_ = 0;
  drained_ = {};
  has_mixed_sizes_ = gave_up_ = dropped_an_old_value_ = false;
}

// A location starts afresh, with only its newest value, when we cannot account for that value: a
// plain write or an access of another size made it. It keeps what the writes beneath it released.
WeakMemory::Location* WeakMemory::find(const Access& access, Word128 newest) {
  if (gave_up_) return nullptr;
  const auto address = reinterpret_cast<std::uintptr_t>(access.address);
  if (!has_mixed_sizes_) {
    const auto found = std::ranges::find(locations(), address, &Location::address);
    if (found != locations().end() && found->size == access.size &&
        found->writes.back().value == newest) {
      return &*found;
    }
  }
  const auto overlaps = [&](const Location& location) {
    return overlap(location.address, location.size, address, access.size);
  };
  Location* same = nullptr;
  bool mixed = false;
  for (Location& location : locations()) {
    if (location.address == address && location.size == access.size) {
      same = &location;
    } else {
      mixed |= overlaps(location);
    }
  }
  has_mixed_sizes_ |= mixed;
  if (same != nullptr && !mixed && same->writes.back().value == newest) return same;

  Write first{.value = newest};
  for (const Location& location : locations()) {
    if (!overlaps(location)) continue;
    join(first.released, location.writes.back().released);
    join(drained_, location.writes.back().drains);
  }
  if (same == nullptr) {
    gave_up_ = location_count_ == kMostLocations;
    if (gave_up_) return nullptr;
    if (location_count_ == locations_.size()) locations_.emplace_back();
    same = &locations_[location_count_++];
    same->address = address;
    same->size = access.size;
  }
  same->cut = false;
  same->writes.assign(1, first);
  return same;
}

WeakMemory::Clock WeakMemory::view(ThreadId thread, Order order) const {
  Clock clock = threads_[thread].now;
  if (order == Order::SeqCst) {
    join(clock, seq_cst_fences_);
    clock[kSeqCst] = seq_cst_accesses_;
  }
  return clock;
}

const std::vector<Word128>& WeakMemory::older_values(ThreadId thread, const Access& load,
                                                     Word128 newest) {
  older_.clear();
  const Location* location = find(load, newest);
  if (location == nullptr) return older_;
  const Clock clock = view(thread, load.order);
  // A compare-exchange is a locked instruction, whether or not it succeeds.
  if (load.act == Act::FailedCas) drain(thread);
  // Coherence: nothing older than a write that was made or read before this load.
  const auto binds = [&](const Write& write) {
    for (std::size_t i = 0; i < clock.size(); ++i) {
      if (write.first_seen[i] != 0 && write.first_seen[i] <= clock[i]) return true;
    }
    return (write.for_x86 || load.source != Source::Language) &&
           write.drains[write.writer] <= drained_[write.writer];
  };
  const std::vector<Write>& writes = location->writes;
  std::size_t oldest = writes.size() - 1;
  while (oldest > 0 && !binds(writes[oldest])) older_.push_back(writes[--oldest].value);
  dropped_an_old_value_ |= location->cut && oldest == 0 && !binds(writes[0]);
  return older_;
}

void WeakMemory::see(ThreadId thread, Write& write, Order order) {
  if (write.first_seen[thread] == 0) write.first_seen[thread] = threads_[thread].now[thread];
  if (order == Order::SeqCst && write.first_seen[kSeqCst] == 0) {
    write.first_seen[kSeqCst] = ++seq_cst_accesses_;
  }
}

void WeakMemory::record(ThreadId id, const Access& access) {
  Location* location = nullptr;
  if (access.age == 0) {
    location = find(access, access.before);
  } else {
    const auto address = reinterpret_cast<std::uintptr_t>(access.address);
    location = &*std::ranges::find(locations(), address, &Location::address);
  }
  if (location == nullptr) return;
  Thread& thread = threads_[id];
  ++thread.now[id];
  std::vector<Write>& writes = location->writes;
  // These compile to locked instructions.
  const bool drains =
      access.act != Act::Load && (access.act != Act::Store || access.order == Order::SeqCst);
  if (drains) drain(id);
  Write written{.value = access.after, .writer = id, .for_x86 = access.source != Source::Language};
  if (access.act != Act::Store) {
    Write& source = writes[writes.size() - 1 - access.age];
    join(acquires(access.order) ? thread.now : thread.read, source.released);
    see(id, source, access.order);
    if (source.writer != id) join(drained_, source.drains);
    if (only_reads(access.act)) return;
    // Only a read-modify-write carries a release sequence on, as of C++20.
    written.released = source.released;
  }
  join(written.released, releases(access.order) ? thread.now : thread.fenced);
  see(id, written, access.order);
  thread.stored[id] = thread.now[id];
  join(thread.stored, writes.back().drains);
  written.drains = thread.stored;
  if (drains) drain(id);
  if (writes.size() == kWritesKept) {
    writes.erase(writes.begin());
    location->cut = true;
  }
  writes.push_back(written);
}

void WeakMemory::fence(ThreadId id, Order order) {
  Thread& thread = threads_[id];
  if (acquires(order)) join(thread.now, thread.read);
  if (order == Order::SeqCst) {
    seq_cst_fences_ = thread.now = view(id, order);
    drain(id);
  }
  if (releases(order)) thread.fenced = thread.now;
}

void WeakMemory::drain(ThreadId thread) { join(drained_, threads_[thread].stored); }

void WeakMemory::catch_up(ThreadId thread, ThreadId other) {
  drain(other);
  join(threads_[thread].now, threads_[other].now);
  join(threads_[thread].now, threads_[other].read);
}

// The second round lets each thread see what those after it in the first had done.
void WeakMemory::fence_all_threads() {
  for (int round = 0; round < 2; ++round) {
    for (std::size_t thread = 0; thread < kThreads; ++thread) fence(thread, Order::SeqCst);
  }
}

void WeakMemory::release(ThreadId thread, const volatile void* address) {
  drain(thread);
  auto lock = std::ranges::find(locks_, address, &decltype(locks_)::value_type::first);
  if (lock == locks_.end()) {
    gave_up_ |= locks_.size() == kMostLocations;
    if (gave_up_) return;
    lock = locks_.insert(lock, {address, {}});
  }
  join(lock->second, threads_[thread].now);
}

void WeakMemory::acquire(ThreadId thread, const volatile void* address) {
  drain(thread);
  const auto lock = std::ranges::find(locks_, address, &decltype(locks_)::value_type::first);
  if (lock != locks_.end()) join(threads_[thread].now, lock->second);
}

void WeakMemory::forget(const volatile void* begin, std::size_t size) {
  const auto gone = std::ranges::partition(locations(), [&](const Location& location) {
    return !overlap(location.address, location.size, reinterpret_cast<std::uintptr_t>(begin), size);
  });
  location_count_ -= gone.size();
}

}  // namespace refrace
