// Aborts unless every atomic operation, at every width, gives what it should through the hooks.
#include <atomic>

#include "intrusive.hpp"

namespace {

void require(bool holds) {
  if (!holds) std::abort();
}

// Relaxed throughout: no other thread sees the word.
template <class T>
void exercise() {
  constexpr int kOrder = __ATOMIC_RELAXED;
  constexpr T kTop = T{1} << (8 * sizeof(T) - 1);
  T word = 0;
  __atomic_store_n(&word, kTop | 5, kOrder);
  require(__atomic_load_n(&word, kOrder) == (kTop | 5));
  require(__atomic_fetch_add(&word, kTop, kOrder) == (kTop | 5));
  require(__atomic_fetch_sub(&word, 2, kOrder) == 5);
  require(__atomic_fetch_or(&word, 12, kOrder) == 3);
  require(__atomic_fetch_and(&word, 6, kOrder) == 15);
  require(__atomic_fetch_xor(&word, 3, kOrder) == 6);
  require(__atomic_fetch_nand(&word, 4, kOrder) == 5);
  require(__atomic_exchange_n(&word, 9, kOrder) == static_cast<T>(~T{4}));
  T expected = 8;
  require(!__atomic_compare_exchange_n(&word, &expected, 1, false, kOrder, kOrder) &&
          expected == 9);
  require(__atomic_compare_exchange_n(&word, &expected, 1, false, kOrder, kOrder) && word == 1);
}

// Too large for any instruction.
struct Wide {
  long owners, two, three;
};

struct Count {
  std::atomic<Wide> wide{Wide{1, 2, 3}};

  long change(long by) {
    exercise<std::uint8_t>();
    exercise<std::uint16_t>();
    exercise<std::uint32_t>();
    exercise<std::uint64_t>();
    exercise<__uint128_t>();
    Wide old = wide.load();
    while (!wide.compare_exchange_weak(old, {old.owners + by, old.three, old.two})) {
    }
    require(old.two + old.three == (mode("wrong") ? 0 : 5));
    return old.owners + by;
  }
  void add() { change(1); }
  bool remove() { return change(-1) == 0; }
};

}  // namespace

REFRACE_TARGET(Intrusive<Count>, "every-atomic");
