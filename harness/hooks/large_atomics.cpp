// An atomic object of a size that the processor has no instruction for becomes a call to libatomic.
// These take its place, and make each an event like any other. A digest stands for the value.
#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <cstddef>
#include <cstring>
#include <map>
#include <vector>

#include "hooks/atomics.hpp"
#include "hooks/engine_lock.hpp"
#include "hooks/plain_accesses.hpp"
#include "hooks/tsan_atomics.hpp"

namespace refrace {
namespace {

using Bytes = boost::container::small_vector<std::uint8_t, 64>;

// For free threads.
constinit EngineLock objects_lock;

Bytes bytes_at(const void* address, std::size_t size) {
  const auto* first = static_cast<const std::uint8_t*>(address);
  return {first, first + size};
}

// A value that fits is its own digest.
Word128 digest_of(const Bytes& bytes) {
  Word128 digest = 0;
  if (bytes.size() <= sizeof digest) {
    std::memcpy(&digest, bytes.data(), bytes.size());
    return digest;
  }
  std::uint64_t low = 1;
  std::uint64_t high = 2;
  for (std::size_t at = 0; at < bytes.size(); at += sizeof low) {
    std::uint64_t word = 0;
    std::memcpy(&word, &bytes[at], std::min(sizeof word, bytes.size() - at));
    low = mix(low ^ word);
    high = mix(high + word);
  }
  return Word128{high} << 64 | low;
}

// The values that each object held before its latest writes, newest last, for stale loads.
std::vector<Bytes>& past_of(const void* object) {
  static auto* pasts = new std::map<const void*, std::vector<Bytes>>;
  static std::uint64_t phase = 0;
  const std::uint64_t now = current_scheduler()->memory().concurrent_phases();
  if (std::exchange(phase, now) != now) pasts->clear();
  return (*pasts)[object];
}

// To TSan, the object's first byte stands for it.
void tell_tsan(const Access& access, void* object, std::uint8_t first_written) {
  auto* first = static_cast<std::uint8_t*>(object);
  const tsan::OnBehalfOf target(access.pc);
  if (only_reads(access.act)) {
    tsan::read(first, access.order);
  } else if (access.act == Act::Store) {
    tsan::store(first, first_written, access.order);
  } else {
    tsan::update(first, *first, first_written, access.order);
  }
}

struct Call {
  Act act;
  std::size_t size;
  void* object;
  const void* written;  // null for a load
  void* found;          // gets the old value; a compare-exchange has the expected one there
  int order;
  int failure_order;
  void* pc;
};

// Returns whether it wrote.
bool perform(const Call& call) {
  const auto argument = [&](const void* address) {
    check_plain_access(address, call.size, false, call.pc);
    return bytes_at(address, call.size);
  };
  const Bytes written = call.written != nullptr ? argument(call.written) : Bytes();
  AtomicRequest request{.access = {.act = call.act,
                                   .order = order_from(call.order),
                                   .size = static_cast<std::uint32_t>(call.size),
                                   .address = call.object,
                                   .pc = call.pc},
                        .failure_order = order_from(call.failure_order),
                        .expected = call.act == Act::Cas ? digest_of(argument(call.found)) : 0};
  const Access& access = request.access;

  Scheduler* scheduler = before_synchronising();
  sanitizer::check_access(call.object, call.size, call.act != Act::Load, call.pc);
  if (scheduler != nullptr) request.filter_orders();
  const bool weak = scheduler != nullptr && scheduler->memory().offers_old_values();
  std::unique_lock lock(objects_lock);
  Bytes old = bytes_at(call.object, call.size);
  if (weak && request.read_old_value(*scheduler, digest_of(old))) {
    old = past_of(call.object).end()[-access.age];
  } else {
    request.complete(digest_of(old), digest_of(written));
    const bool writes = !only_reads(access.act);
    if (sanitizer::detects_races()) tell_tsan(access, call.object, writes ? written[0] : 0);
    if (writes) std::memcpy(call.object, written.data(), call.size);
    if (writes && weak) {
      std::vector<Bytes>& past = past_of(call.object);
      if (past.size() == kWritesKept) past.erase(past.begin());
      past.push_back(old);
    }
  }
  lock.unlock();
  if (scheduler != nullptr) scheduler->observe(access);

  if (call.found != nullptr && access.act != Act::Cas) {
    check_plain_access(call.found, call.size, true, call.pc);
    std::memcpy(call.found, old.data(), call.size);
  }
  return !only_reads(access.act);
}

}  // namespace

// The compiler keeps libatomic's names for its built-ins.
void large_load(std::size_t size, void* object, void* into, int) asm("__atomic_load");
void large_store(std::size_t size, void* object, void* from, int) asm("__atomic_store");
void large_exchange(std::size_t size, void* object, void* from, void* into,
                    int) asm("__atomic_exchange");
bool large_compare_exchange(std::size_t size, void* object, void* expected, void* desired, int,
                            int) asm("__atomic_compare_exchange");

void large_load(std::size_t size, void* object, void* into, int order) {
  perform({Act::Load, size, object, nullptr, into, order, 0, REFRACE_CALLER});
}

void large_store(std::size_t size, void* object, void* from, int order) {
  perform({Act::Store, size, object, from, nullptr, order, 0, REFRACE_CALLER});
}

void large_exchange(std::size_t size, void* object, void* from, void* into, int order) {
  perform({Act::Exchange, size, object, from, into, order, 0, REFRACE_CALLER});
}

bool large_compare_exchange(std::size_t size, void* object, void* expected, void* desired,
                            int order, int failure_order) {
  return perform({Act::Cas, size, object, desired, expected, order, failure_order, REFRACE_CALLER});
}

}  // namespace refrace
