// One act of synchronisation, as the hooks describe it to the scheduler.
#pragma once

#include <cstdint>
#include <refrace/detail/events.hpp>

#include "program/weakening.hpp"

namespace refrace {

enum class Act : std::uint8_t {
  Load,
  FailedCas,
  Store,
  Exchange,
  FetchAdd,
  FetchSub,
  FetchAnd,
  FetchOr,
  FetchXor,
  FetchNand,
  Update,  // any other
  Cas,
  Fence,
  Lock,
  FailedLock,
  Unlock,
  Wait,  // the thread blocks
  Wake,
  Yield,
  Once,
  Suspended,
  SpuriousFailure,  // of the weak compare-exchange whose load comes next
  ReadClock,
  Leap,  // of the clock, at the read that comes next
  EarlyTimeout,
  SpuriousWakeup,
  Poll,  // a look at a descriptor, a semaphore or the pending signals
  Send,
  Receive,
  Barrier,
  Signal,
  Handler,  // of a signal; it starts
  BadAlloc,
  Spawn,  // `before` and `after` are the root and the path of the other thread's name
  Join,   // likewise
  Read,   // a plain one, where those are steps
  Write,
};

constexpr bool is_atomic(Act act) { return act <= Act::Cas; }
constexpr bool only_reads(Act act) { return act <= Act::FailedCas || act == Act::Read; }

using Word128 = detail::AtomicValue;
using Source = detail::AtomicSource;

// By halves, as they were just written. The compiler would read each whole, which stalls the
// processor.
inline bool same_value(Word128 a, Word128 b) {
  auto low = static_cast<std::uint64_t>(a) ^ static_cast<std::uint64_t>(b);
  asm("" : "+r"(low));
  return (low | (static_cast<std::uint64_t>(a >> 64) ^ static_cast<std::uint64_t>(b >> 64))) == 0;
}

// How many writes to one location a load may choose from.
inline constexpr std::uint32_t kWritesKept = 8;

struct Access {
  Act act;
  Order order = Order::Relaxed;
  Source source = Source::Language;
  bool rewrites = false;  // see AtomicKind
  std::uint32_t size = 0;
  std::uint8_t age = 0;       // of the value that it read: 0 is the newest
  bool only_retries = false;  // see AtomicKind
  const volatile void* address = nullptr;
  void* pc = nullptr;
  // Of an object that is larger than they are, these are digests.
  Word128 before = 0;
  Word128 after = 0;

  // Whether another thread could tell that it happened.
  bool changes() const {
    return is_atomic(act) ? !same_value(before, after)
                          : act == Act::Lock || act == Act::Unlock || act == Act::Send ||
                                act == Act::Receive || act == Act::Barrier || act == Act::Spawn;
  }
  bool operator==(const Access&) const = default;
};

}  // namespace refrace
