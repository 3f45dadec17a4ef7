// What one thread's autorelease pools should hold. Pools are private to a thread, so this is kept
// as the program runs, and tells the model of each reference that they take or give up.
//
// A drain's single releases cannot be seen. So it gives up all its entries as it begins, and what
// destructors add meanwhile is never counted as an owner; the model then insists that whatever has
// no other owner is dead when the drain returns. An operation inside a drain learns how far that
// has got from the runtime's count of entries.
#pragma once

#include <optional>
#include <vector>

#include "runtime_families/support.hpp"

namespace refrace::runtime {

class PoolShadow {
 public:
  struct Entry {
    ObjectId object = 0;  // 0 for a pool's boundary
    Ref ref = nullptr;
    std::uint32_t copies = 0;
    bool owner = false;        // the model and the ledger count it
    std::uintptr_t token = 0;  // a boundary's; 0 for a run-loop turn, which keeps its own
  };

  // The calling thread's, brought up to date with any drain that is under way.
  static PoolShadow& of(Action& action);
  static void reset_all(Execution& execution);
  static bool in_use();
  // Does to the calling thread's pools what its exit does, or leaves that to a real exit.
  static void drain_at_exit(bool really_exits);
  // The latest pool that another thread opened, or 0.
  static std::uintptr_t foreign_token();

  // Each of these follows the runtime's call of that name.
  void flush();
  void push(std::uintptr_t token);
  void autorelease(ObjectId object, Ref ref, std::uint32_t copies = 1);
  void return_value(ObjectId object, Ref ref);
  void claim(Ref ref);
  // After a call that may have autoreleased the object. Returns whether it did.
  bool absorb(ObjectId object, Ref ref);

  // Places in the stack, counted from the top. The handoff slot is above every entry.
  std::optional<std::size_t> boundary(std::uint32_t depth) const;
  const Entry* pooled(std::uint32_t depth) const;
  std::uintptr_t token_at(std::size_t place) const { return entries_[place].token; }
  std::uintptr_t closed_token() const { return closed_token_; }
  std::size_t count() const { return count_; }

  // Whether a drain that is under way forbids one of everything from this place up.
  bool may_drain_from(std::size_t place) const { return !floor_ || place >= *floor_; }
  bool draining() const { return floor_.has_value(); }
  // Brackets a drain of the entries from `floor` up. Pass the first's result to the second, with
  // the number of entries that are to be left.
  std::optional<std::size_t> begin_drain(std::size_t floor);
  void end_drain(std::optional<std::size_t> outer, std::size_t left);

 private:
  Entry acquire(ObjectId object, Ref ref, std::uint32_t copies);
  void give_up(Entry& entry);
  void remove_top();
  void catch_up(Action& action);

  Execution* execution_ = nullptr;
  std::vector<Entry> entries_;
  std::optional<Entry> parked_;
  std::size_t count_ = 0;             // of references in `entries_`
  std::optional<std::size_t> floor_;  // of the innermost drain
  std::uintptr_t latest_token_ = 0;   // other threads read it, under the execution's lock
  std::uintptr_t closed_token_ = 0;   // the newest of those that are closed
  bool used_ = false;
};

}  // namespace refrace::runtime
