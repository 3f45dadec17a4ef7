// Zeroing weak slots in one global list, with every count under the same lock.
// Fault: the slots are cleared after the destructor, which can load its own object from one.

#include "parts.hpp"

namespace faults {
namespace {

struct Object;
struct Cell;

SpinLock lock;
Cell* all_cells = nullptr;

struct Cell {
  Cell() {
    const Guard guard(lock);
    next = all_cells;
    all_cells = this;
  }
  ~Cell() {
    const Guard guard(lock);
    Cell** link = &all_cells;
    while (*link != this) link = &(*link)->next;
    *link = next;
  }

  Object* target = nullptr;
  Cell* next;
};

struct Object : Storage {
  using Storage::Storage;
  void retain() {
    const Guard guard(lock);
    ++count;
  }
  void release() {
    {
      const Guard guard(lock);
      if (--count != 0) return;
      count = 1;  // so that a retain and release by the destructor does not destroy it again
#ifndef FAULT
      clear_cells();
#endif
    }
    destroy_payload();
#ifdef FAULT
    const Guard guard(lock);
    clear_cells();
#endif
    delete this;
  }
  void clear_cells() const {
    for (Cell* cell = all_cells; cell != nullptr; cell = cell->next) {
      if (cell->target == this) cell->target = nullptr;
    }
  }

  long count = 1;
};

struct Adapter : Intrusive<Object> {
  using WeakSlot = Cell;
  static Payload& payload(const Strong& strong) { return strong->payload(); }
  static Strong load_weak(Cell& cell) {
    const Guard guard(lock);
    if (cell.target != nullptr) ++cell.target->count;
    return Strong(cell.target);
  }
  static void store_weak(Cell& cell, const Strong& value) {
    const Guard guard(lock);
    cell.target = value.get();
  }
};

}  // namespace
}  // namespace faults

REFRACE_TARGET(faults::Adapter, "weak-cleared-late");
