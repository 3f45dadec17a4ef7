// A pointer with the flaws that MODE lists. A released campaign names its lines, so they must stay.
#include <atomic>
#include <climits>

#include "intrusive.hpp"

namespace {

bool with(const char* flaw) {
  const char* flaws = std::getenv("MODE");
  return flaws != nullptr && std::strstr(flaws, flaw) != nullptr;
}

const bool overflows = with("overflow");
const bool miscounts = with("miscount");
const bool is_slower = with("slower");

// Sequentially consistent throughout.
struct Count {
  std::atomic<int> owners = 1;
  std::atomic<int> retains = 0;

  void add() {
    if (is_slower) ++retains;
    ++owners;
  }
  bool remove() { return --owners == 0; }
};

struct Ageing : Intrusive<Count> {
  static long use_count(const Strong& strong) { return strong->count.owners + (miscounts ? 1 : 0); }

  static bool unique(const Strong& strong) {
    const int owners = strong->count.owners;
    if (overflows) strong->count.retains = owners + INT_MAX;
    return owners == 1;
  }
};

}  // namespace

REFRACE_TARGET(Ageing, "ageing");
