// Zeroing weak slots that each object lists in an array, under one global lock.
// Fault: clearing stops at the first empty place, which an earlier removal may have left.

#include <algorithm>
#include <vector>

#include "parts.hpp"

namespace faults {
namespace {

struct Object;

SpinLock lock;

struct Cell {
  ~Cell() { point_at(nullptr); }
  void point_at(Object* object);

  Object* target = nullptr;
};

struct Object : Payload {
  using Payload::Payload;
  void retain() { count.increment(); }
  void release() {
    if (!count.decrement()) return;
    clear_referrers();
    delete this;
  }
  void clear_referrers() {
    const Guard guard(lock);
    for (Cell* cell : referrers) {
#ifdef FAULT
      if (cell == nullptr) break;
#else
      if (cell == nullptr) continue;
#endif
      cell->target = nullptr;
    }
  }
  // The place that holds `cell`; for null, an empty one.
  Cell*& place_of(const Cell* cell) {
    const auto place = std::find(referrers.begin(), referrers.end(), cell);
    return place != referrers.end() ? *place : referrers.emplace_back();
  }

  Count count;
  std::vector<Cell*> referrers;
};

void Cell::point_at(Object* object) {
  const Guard guard(lock);
  if (target != nullptr) target->place_of(this) = nullptr;
  target = object;
  if (target != nullptr) target->place_of(nullptr) = this;
}

struct Adapter : Intrusive<Object> {
  using WeakSlot = Cell;
  static Strong load_weak(Cell& cell) {
    const Guard guard(lock);
    Object* target = cell.target;
    return Strong(target != nullptr && target->count.increment_unless_zero() ? target : nullptr);
  }
  static void store_weak(Cell& cell, const Strong& value) { cell.point_at(value.get()); }
};

}  // namespace
}  // namespace faults

REFRACE_TARGET(faults::Adapter, "hole-in-referrers");
