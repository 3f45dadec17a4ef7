// What an execution does as the target copies, uses and destroys Items.
#include <refrace/detail/declared/abi.hpp>

#include "exec/execution.hpp"
#include "sched/this_thread.hpp"

namespace refrace {

void Execution::item_used(std::uint64_t word) {
  const Lock lock(*this);
  const Items::Life life = items_.life_of(word);
  if (life == Items::Life::Dead) {
    const ObjectId item = Items::object_of(word);
    fail({FindingKind::UseAfterFree,
          item != 0 ? "{object} was used after its destructor had run"
                    : "an Item was used after its destructor had run",
          std::nullopt, item});
  }
  if (life == Items::Life::Garbage) {
    fail({FindingKind::UseAfterFree, "an Item was used where none is alive"});
  }
}

std::uint64_t Execution::item_copied(std::uint64_t word) {
  if (this_thread.in_oracle || !running_) return word & detail::kItemIdBits;
  const Lock lock(*this);
  return items_.copy(word);
}

void Execution::item_destroyed(std::uint64_t word) {
  const Lock lock(*this);
  switch (items_.life_of(word)) {
    case Items::Life::Untracked:
      return;
    case Items::Life::Alive:
      if (!items_.destroy(word, stragglers_)) return;
      ++deaths_;
      // Relaxed: see await_own_threads().
      if (this_thread.is_targets) died_on_own_thread_.store(true, std::memory_order_relaxed);
      return;
    case Items::Life::Dead: {
      const ObjectId item = Items::object_of(word);
      fail({FindingKind::DoubleFree,
            item != 0 ? "{object} was destroyed twice" : "an Item was destroyed twice",
            std::nullopt, item});
    }
    case Items::Life::Garbage:
      fail({FindingKind::DoubleFree, "an Item's destructor ran where none is alive"});
  }
}

extern "C" {
void refrace_item_used(std::uint64_t word) {
  if (word != 0 && Execution::instance() != nullptr) Execution::instance()->item_used(word);
}

std::uint64_t refrace_item_copied(std::uint64_t word) {
  return word != 0 && Execution::instance() != nullptr ? Execution::instance()->item_copied(word)
                                                       : word;
}

void refrace_item_destroyed(std::uint64_t word) {
  if (word != 0 && Execution::instance() != nullptr) Execution::instance()->item_destroyed(word);
}
}

}  // namespace refrace
