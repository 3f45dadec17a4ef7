// What the harness knows for certain of each object, whatever the order of the threads' steps.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <utility>
#include <vector>

#include "model/history.hpp"

namespace refrace {

struct ObjectState {
  const void* payload = nullptr;
  std::uint64_t value = 0;      // what its payload should hold
  std::int64_t held = 0;        // by handles that no operation is giving up
  const void* alias = nullptr;  // where its aliases point, once it has had one
  std::int32_t guards = 0;      // that protect it, and that no operation is ending
  std::uint32_t script = 0;     // its number, or 0
  bool dying = false;
  bool immortal = false;  // it need not die
};

// A time in which no handle of the program's surely owned an object, in events of the history.
struct Unheld {
  static constexpr std::uint32_t kForGood = UINT32_MAX;

  ObjectId object;
  std::uint32_t from;
  std::uint32_t to = kForGood;
};

class Ledger {
 public:
  // Ids up to `numbered` belong to the program's operations.
  void reset(std::uint32_t numbered);

  ObjectState& operator[](ObjectId object) { return objects_[object]; }
  // A further id, for an operation that makes several objects. 0 when there are none left.
  ObjectId add();
  std::uint32_t room() const { return kMaxObjects - last_; }

  std::uint64_t token_of(ObjectId object) const { return token_base_ + object; }
  // Returns 0 for a token of another execution, or one that was used before.
  ObjectId born(const void* payload, std::uint64_t token);
  // The latest object whose payload is or was here, or 0. It does not touch the payload.
  ObjectId at(const void* payload) const;
  ObjectId first_survivor() const;
  std::vector<ObjectId> survivors() const;
  bool has_live_object(std::uint32_t script) const;
  // The object with this script, if its destructor has started; else 0.
  ObjectId dying_object_of(std::uint32_t script) const;

  void add_held(ObjectId object, std::int64_t delta, std::uint32_t now);
  // Each from the start, or from when the object's last handle began to go.
  const std::vector<Unheld>& times_unheld() const { return unheld_; }

  // The oracle of declared operations has objects of its own, which stand in for the program's and
  // may outlive a run. `instance` tells those for one object apart.
  static std::uint64_t stand_in_token(ObjectId object, std::uint64_t instance);
  // These say whether it is one of them.
  bool stand_in_born(const void* payload, std::uint64_t token);
  bool stand_in_died(const void* payload);
  // The object that it stands for, or 0.
  ObjectId stand_in_at(const void* payload) const;

  // Notes that `holder` is to own a reference to `held`, unless that could close a retain cycle.
  // Both are objects, or scripts by script_node(). A link is never forgotten, so that the answer
  // does not depend on what else is in flight.
  bool link(std::uint32_t holder, std::uint32_t held);
  static std::uint32_t script_node(std::uint32_t script) { return kMaxObjects + script; }

 private:
  bool survives(ObjectId object) const;
  bool reaches(std::uint32_t from, std::uint32_t to) const;

  std::vector<ObjectState> objects_ = std::vector<ObjectState>(kMaxObjects + 1);
  std::vector<ObjectId> births_;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> links_;
  std::vector<Unheld> unheld_;
  std::unordered_map<const void*, ObjectId> stand_ins_;
  ObjectId last_ = 0;
  std::uint64_t token_base_ = 0;
};

}  // namespace refrace
