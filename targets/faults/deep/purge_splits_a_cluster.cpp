// A locked hash set with linear probing, which purges its tombstones in place.
// Fault: the purge starts at the first cell, even within a run of entries that wraps round the end.

#include "../containers/common.hpp"

namespace faults {
namespace {

constexpr int kKeys = 24;
using Key = refrace::Key<kKeys>;

class ProbingSet {
 public:
  ProbingSet() {
    for (int& cell : cells_) cell = kEmpty;
  }

  bool insert(Key key) {
    const Guard guard(lock_);
    int& cell = cell_of(key);
    return std::exchange(cell, key) == kEmpty;
  }

  bool contains(Key key) {
    const Guard guard(lock_);
    return cell_of(key) != kEmpty;
  }

  bool erase(Key key) {
    const Guard guard(lock_);
    int& cell = cell_of(key);
    if (cell == kEmpty) return false;
    cell = kTombstone;
    if (++tombstones_ == kMostTombstones) purge();
    return true;
  }

 private:
  static constexpr int kCells = 32;
  static constexpr int kMostTombstones = 4;
  static constexpr unsigned kMultiplier = 34;
  static constexpr int kEmpty = -1;
  static constexpr int kTombstone = -2;
  static_assert(kKeys + kMostTombstones < kCells);

  // The key's, or the empty one where it belongs.
  int& cell_of(int key) {
    unsigned index = (key * key * key * kMultiplier + 7 * key) % 37;
    while (cells_[index % kCells] != key && cells_[index % kCells] != kEmpty) ++index;
    return cells_[index % kCells];
  }

  void purge() {
    int start = 0;
    while (!is_on("purge_splits_a_cluster") && cells_[start] != kEmpty) ++start;
    for (int& cell : cells_) cell = cell == kTombstone ? kEmpty : cell;
    for (int i = 0; i < kCells; ++i) {
      const int key = std::exchange(cells_[(start + i) % kCells], kEmpty);
      if (key != kEmpty) cell_of(key) = key;
    }
    tombstones_ = 0;
  }

  SpinLock lock_;
  int cells_[kCells];
  int tombstones_ = 0;
};

struct Adapter {
  using Shared = ProbingSet;
  struct Reference {
    bool insert(int key) { return !std::exchange(has[key], true); }
    bool contains(int key) const { return has[key]; }
    bool erase(int key) { return std::exchange(has[key], false); }

    bool has[kKeys] = {};
  };
  static void operations(refrace::Operations<Adapter>& op) {
    op("insert", &Shared::insert, &Reference::insert);
    op("contains", &Shared::contains, &Reference::contains);
    op("erase", &Shared::erase, &Reference::erase);
  }
};

}  // namespace
}  // namespace faults

REFRACE_TARGET(faults::Adapter, "purge-splits-a-cluster");
