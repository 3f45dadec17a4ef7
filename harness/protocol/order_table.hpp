// How a worker learns which memory orders to weaken. Only the driver can turn an address of code
// into a source line, so the worker asks it about each atomic the first time it meets that one.
#pragma once

#include <array>
#include <cstdint>

#include "program/weakening.hpp"

namespace refrace {

struct AtomicSite {
  void* pc;
  Use use;
  Order order;  // as written

  bool operator==(const AtomicSite&) const = default;
};

struct OrderTable {
  struct Entry {
    AtomicSite site;  // with a null pc, the entry is vacant
    Order answer;
  };

  bool in_use = false;
  Entry question;
  std::array<Entry, 4096> answers;  // open addressing; they last from job to job
};

}  // namespace refrace
