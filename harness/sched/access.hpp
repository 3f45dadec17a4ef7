// One act of synchronisation, as the hooks describe it to the scheduler.
#pragma once

#include <cstdint>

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
};

constexpr bool is_atomic(Act act) { return act <= Act::Cas; }
constexpr bool only_reads(Act act) { return act <= Act::FailedCas; }

__extension__ using Word128 = unsigned __int128;

struct Access {
  Act act;
  Order order = Order::Relaxed;
  std::uint8_t size = 0;
  std::uint8_t age = 0;  // of the value that it read: 0 is the newest
  const volatile void* address = nullptr;
  void* pc = nullptr;
  Word128 before = 0;
  Word128 after = 0;

  // Whether another thread could tell that it happened.
  bool changes() const {
    return is_atomic(act) ? before != after : act == Act::Lock || act == Act::Unlock;
  }
  bool operator==(const Access&) const = default;
};

}  // namespace refrace
