// Who owns which reference: what the steps of every family work on.
//
// An object has one moment of death, some time after its last owner goes and before its destructor
// starts. Any operation in flight may hold a reference that we do not know of, so that moment is
// left open: an object is marked dead only when something shows that it is (`kill`), and from then
// on nothing may acquire it.
#pragma once

#include <vector>

#include "model/history.hpp"
#include "model/state.hpp"

namespace refrace {

// What an adapter says of its library.
struct Traits {
  bool delays_releases = false;     // `collect` or `deferred`
  bool weak_keeps_payload = false;  // the destructor may wait for the last weak reference
  bool atomic_weak_load = false;    // load_weak reads its cell and upgrades in one step
};

// Why a step cannot be taken, as a Verdict's cause; null when it can.
using Objection = const char*;

class Model {
 public:
  State state;

  void reset(const Traits& traits, std::size_t calls, std::size_t objects);
  const Traits& traits() const { return traits_; }

  // These do nothing for object 0.
  [[nodiscard]] Objection acquire(ObjectId object, std::int64_t count = 1);
  void release(ObjectId object, std::int64_t count = 1);
  void add_weak(ObjectId object, std::int64_t delta);
  // A reference that `holder` has, and gives up unseen at some point of its death.
  void add_link(ObjectId holder, ObjectId object, std::int64_t delta);
  // The same for a weak reference, which lasts until the holder's destructor starts or later.
  void add_weak_link(ObjectId holder, ObjectId object, std::int64_t delta);
  // Marks references, counted by the calls above, for each of which the library may hold several.
  void add_inexact(ObjectId object, std::int64_t delta);

  // A `Shared` has seen the object, and from now on may have any number of references to it.
  void linger(ObjectId object);

  void add_guards(std::int64_t delta);
  // Whether counts may be high and deaths late: the library delays releases, or a guard is held.
  bool may_lag() const;

  bool dead(ObjectId object) const;
  // Settles that the object's moment of death has passed, if it can have.
  [[nodiscard]] bool kill(ObjectId object);
  // Settles that the object has exactly this many owners, if it can have.
  [[nodiscard]] bool settle_owners(ObjectId object, std::int64_t count);
  std::int64_t owners(ObjectId object) const;
  std::int64_t weak_references(ObjectId object) const;
  bool count_is_exact(ObjectId object) const;
  // Whether a holder has a link to the object and has not reached its destructor, or it lingers.
  bool linked(ObjectId object) const;

  // Whether counts must be exact for this call: it ran outside destructors, with no other in
  // flight, and nothing may lag.
  bool at_rest(const Call& call) const { return !overlapped_[call.id] && !may_lag(); }
  void set_overlapped(std::uint32_t call) { overlapped_[call] = 1; }

  // The object's destructor starts.
  [[nodiscard]] bool destroy(ObjectId object);
  bool destroyed(ObjectId object) const;

 private:
  Traits traits_;
  std::vector<char> overlapped_;
  // Every object that ever had a link to each. It only grows; State has the live counts.
  std::vector<std::vector<ObjectId>> holders_;
};

using Step = Objection (*)(Model& model, const Call& call);

// An operation's meaning. Each step is optional.
//
// Giving a reference up early, or taking one late, allows every history that a later or earlier
// moment would. So such steps go at the call's begin or end, and need no search. The old reference
// in a Result handle is given up at the begin without a step.
struct Steps {
  Step at_begin = nullptr;
  Step atomic = nullptr;  // at one moment between the two, which the checker looks for
  Step at_end = nullptr;
};

namespace detail {
inline constinit std::array<Steps, kMaxOpCodes> all_steps{};
}  // namespace detail

inline void set_steps(OpCode code, Steps steps) { detail::all_steps[code] = steps; }
inline const Steps& steps_of(OpCode code) { return detail::all_steps[code]; }
// A call that threw has no effect, but to drop what it consumed. Its `detail` is the object that it
// left in its Result handle.
extern const Steps kStepsOfBadAlloc;
inline const Steps& steps_of(const Call& call) {
  return call.result == kThrewBadAlloc ? kStepsOfBadAlloc : steps_of(call.code);
}

}  // namespace refrace
