// What the runtime's adapters offer its families: for each capability, a table of plain functions.
// The instrumented side and the engine both include this, so it holds no code.
#pragma once

#include <cstddef>
#include <cstdint>
#include <refrace/detail/abi.hpp>

namespace refrace::calls {

using detail::Destination;
// A pointer of the runtime's: an object, a tagged pointer or nil.
using Ref = void*;

// How a call ended. The failures are in the order of their names.
enum Outcome : std::int64_t {
  kOk = 0,
  kOverRelease = -1,
  kEscapedReference = -2,
  kCountOverflow = -3,
  kUnownedAfterDeath = -4,
  kBadPolicy = -5,
  kNilArgument = -6,
  kBadPoolToken = -7,
  kUnrecognizedSelector = -8,
  kThrew = -9,  // a callback's own exception came through
};
inline constexpr const char* kFailureNames[] = {
    "over-release", "escaped-reference", "count-overflow", "unowned-after-death",
    "bad-policy",   "nil-argument",      "bad-pool-token", "unrecognized-selector",
    "threw"};

// What the next `copy` message on this thread is to do.
struct Copy {
  enum Kind : std::uint8_t { Fresh, Nil, Throws } kind;
  std::uint64_t token;
};

struct Objects {
  Ref (*get)(const void* strong);
  Ref (*detach)(void* strong);
  void (*adopt)(Destination strong, Ref owned);
  Ref (*retain)(Ref);
  // Works from the pointer alone, which may dangle.
  const void* (*payload)(Ref);
  Ref (*make)(std::uint64_t token);
};

struct Pools {
  std::uintptr_t (*push)();
  Outcome (*pop)(std::uintptr_t token);
  Outcome (*drain_thread)();
  void (*turn)(void (*callback)(void*), void* context);
  void (*autorelease)(Ref);
  void (*retain_autorelease)(Ref);
  void (*return_value)(Ref);
  void (*retain_return_value)(Ref);
  Ref (*claim)(Ref);
  std::size_t (*count)();
};

// By the C entry point. Both return +1.
struct CompiledClaims {
  Ref (*claim)(Ref);
  Ref (*return_and_claim)(Ref);
};

enum class Life : std::uint8_t { Live, Dying, Destroyed, Freed };

struct Unowned {
  void (*unown)(Destination unowned, const void* strong);
  Outcome (*load)(Ref& owned, const void* unowned);
  Ref (*try_retain)(const void* unowned);
  Life (*life)(const void* unowned);
  Life (*life_of_weak)(const void* weak);
  Outcome (*retain_target)(const void* unowned);
  Outcome (*release_target)(const void* unowned);
};

enum class Form : std::uint8_t { Instance, Tagged, Class, Metaclass };

struct Immortals {
  Ref (*make)(Form, std::uint64_t token);
  void (*dispose)(Ref);
  bool (*is_immortal)(Ref);
};

enum class SelfUse : std::uint8_t { Autorelease, ReturnValue, TryRetain, Weak, Unowned, Release };
enum class Sabotage : std::uint8_t { None, Escape, Throw };

struct Destructors {
  // The object whose destructor this thread is in, or nil.
  Ref (*self)();
  // Retains and releases it `times` over. Returns the largest count that it showed.
  std::size_t (*retain_self)(std::uint32_t times);
  // An Outcome, or 1 if the use gave a reference.
  std::int64_t (*use_self)(SelfUse);
  bool (*is_unique)(Ref);
  Outcome (*release)(Ref, Sabotage);
};

struct Variables {
  Ref (*store_weak)(void* weak_slot, Ref);
  // These two go by way of a new weak variable, and return +1.
  Ref (*load_copied)(void* weak_slot);
  Ref (*load_moved)(void* weak_slot);
  Ref (*load_autoreleased)(void* weak_slot);
  // A null `copy` retains.
  Ref (*get_property)(void* slot);
  void (*set_property)(void* slot, Ref, const Copy* copy);
  void (*store_strong)(void* strong, Ref, const Copy* copy);
};

struct Policies {
  Outcome (*set)(Ref owner, const void* key, Ref value, std::uint32_t policy, Copy);
  Ref (*get)(Ref owner, const void* key);
  void (*remove_all)(Ref owner);
};

struct Exchanges {
  // Puts what the slot held in `found`. A null `expected` is an empty handle.
  bool (*compare_exchange)(Destination found, void* slot, const void* expected,
                           const void* desired);
};

// Calls with an argument that names nothing.
enum class Mistake : std::uint8_t {
  SetOnNil,
  RemoveFromNil,
  PolicyOnNil,
  GetFromNil,
  CountNil,
  AllocNil,
  NullMethod,
  ReleaseImplicitUnowned,
  CfRetainNull,
  CfDescribeNull,
};

struct Mistakes {
  // An Outcome, or 1 if the call gave something other than nil or zero.
  std::int64_t (*make)(Mistake);
};

// A Counter is one object with low limits, to which it has a strong and a weak reference.
inline constexpr std::int64_t kLowLimit = 4;
enum class Way : std::uint8_t { Clone, Upgrade, Downgrade, CloneWeak, Unown };

struct Limits {
  bool has_unowned;
  Outcome (*take)(void* counter, Way, void*& reference);
  void (*give_back)(Way, void* reference);
};

// A Hierarchy is four classes and their metaclasses. See classes.hpp.
enum Side : std::uint8_t { kRoot, kMid, kLeaf, kFork, kRootMeta, kMidMeta, kLeafMeta, kForkMeta };
// A receiver is one of these, or else a Side, for an object whose class that is.
enum Receiver : std::uint8_t { kMetaclass = kForkMeta + 1, kTagged, kUnboundTagged, kNil };
inline constexpr unsigned kClasses = kRootMeta;
inline constexpr unsigned kSelectors = 8;
inline constexpr unsigned kMethods = 24;              // each returns its number, from 1
inline constexpr std::int64_t kHandled = kThrew - 1;  // what the forward handler returns

// Hears the callbacks of a call.
struct Listener {
  void* context;
  void (*initializing)(void* context, Side);
  void (*initialized)(void* context, Side);
  void (*resolving)(void* context, Side);
  void (*loading)(void* context);
};

struct Classes {
  bool (*has_tagged)(void* hierarchy);
  std::int64_t (*send)(void* hierarchy, Listener, unsigned receiver, unsigned selector, bool super,
                       bool& forwarded);
  bool (*is_a)(void* hierarchy, Listener, unsigned receiver, Side, bool exactly);
  bool (*add_method)(void* hierarchy, Side, unsigned selector, unsigned method);
  unsigned (*replace_method)(void* hierarchy, Side, unsigned selector, unsigned method);
  void (*add_category)(void* hierarchy, Listener, Side, unsigned selector, unsigned method,
                       unsigned class_method);
  // Whether the new class has the ancestry and the selectors that it should.
  bool (*add_subclass)(void* hierarchy, Listener, Side);
  // Returns whether there was one.
  bool (*set_forward_handler)(void* hierarchy, bool installed);
};

enum class Question : std::uint8_t { TypeId, Hash, Describe };
// Who answered a question, where the answer is no number of its own.
enum Answer : std::int64_t { kByAddress = -1, kByCallback = -2, kByMethod = -3 };

struct Bridging {
  std::uint32_t last_type_id;
  void (*open_registry)();
  void (*close_registry)();
  // A rich type has a bridged class and every callback.
  std::uint32_t (*register_type)(bool rich);
  Ref (*create)(std::uint32_t id, std::uint64_t token, bool& rich);
  std::int64_t (*ask)(Ref, Question, bool by_message);
  bool (*equal)(Ref, Ref, bool by_message);
  void (*bridge_retained)(Destination reference, const void* strong);
  void (*bridge_transfer)(Destination strong, void* reference);
  void (*bridge)(Destination strong, const void* reference);
  std::int64_t (*retain_count)(const void* reference);
};

enum Mutation : std::int64_t { kInPlace = -1, kMoved = -2, kCopied = -3 };

struct SharedValues {
  // Returns whether the weak handle was dead while the value was built.
  bool (*make_cyclic)(Destination strong, std::uint64_t token);
  // The value that it leaves has a new payload, even in place.
  Mutation (*make_mut)(void* strong, std::uint64_t token);
  bool (*try_unwrap)(void* strong);
  // `destroyed` tells whether this call ran the destructor of the value in the block.
  bool (*into_inner)(void* strong, bool& destroyed);
  // Into a raw pointer and back. The first returns whether that was the value's address.
  bool (*through_raw)(void* strong);
  void (*weak_through_raw)(void* weak);
  bool (*ptr_eq)(const void* strong, const void* other);
  bool (*weak_ptr_eq)(const void* weak, const void* other);
  std::size_t (*weak_count)(const void* strong);
  std::size_t (*weak_count_of_weak)(const void* weak);
  std::size_t (*strong_count_of_weak)(const void* weak);
};

struct Boxes {
  void (*make)(Destination box, std::uint64_t token);
  void (*clone)(Destination box, const void* source, std::uint64_t token);
  void (*through_raw)(void* box);
  const void* (*payload)(const void* box);
};

// A Holder is an object as a compiler's code uses one: with an atomic property, an association, an
// atomic pair of numbers, and a number that @synchronized guards.
enum class Place : std::uint8_t { Property, Association };
// What is stored there: an object that owns one of the program's. A block captures a plain guest.
enum class Guest : std::uint8_t { Plain, Overriding, Block };

struct Holders {
  // The holder is left as the only owner of a new guest, or of none if `carried` is nil.
  void (*put)(void* holder, Place, Guest, Ref carried);
  // The guest at +1, which the current pool may own too.
  Ref (*get)(void* holder, Place);
  // Consumes a guest, and returns what it carries, at +1.
  Ref (*unwrap)(Ref guest);
  // Adds 1 under so many locks and returns the old number, or -1 if an exit said the wrong thing.
  std::int64_t (*synchronized)(void* holder, std::uint32_t depth);
  void (*set_pair)(void* holder, std::int64_t both);
  // -1 if the two differ.
  std::int64_t (*get_pair)(void* holder);
};

// A Ring has weak references to objects of which each owns the next, and the last the first.
inline constexpr std::uint32_t kLongestRing = 3;
inline constexpr std::int64_t kUntied = -1;

struct Rings {
  void (*tie)(void* ring, const std::uint64_t* tokens, std::uint32_t count);
  // These two give kUntied, or else 0 and how many links lead on from the first, up to once round.
  std::int64_t (*cut)(void* ring, std::uint32_t link);
  std::int64_t (*walk)(void* ring);
};

}  // namespace refrace::calls

// The rest of the running operation is one that the runtime allows to wait for other threads.
extern "C" void refrace_runtime_may_wait();
