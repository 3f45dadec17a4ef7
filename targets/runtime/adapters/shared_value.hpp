// A value that Arc, Rc and Box can copy and move, and the calls that have them do so.
#pragma once

#include <mutex>
#include <optional>
#include <refrace/runtime/arc.hpp>
#include <refrace/runtime/box.hpp>

#include "counter.hpp"
#include "ring.hpp"

namespace under_test {

// A payload can be neither copied nor moved, so the next value that this thread copies or moves
// gets a new one from here.
struct Offer {
  std::uint64_t token;
  calls::Mutation taken = calls::kInPlace;
};
inline constinit thread_local Offer* offer = nullptr;
inline constinit thread_local unsigned values_destroyed = 0;

template <class Counts>
struct Value {
  using Weak = rt::SharedWeak<Value, Counts>;

  explicit Value(Token token, Weak weak = {})
      : self(std::move(weak)), payload(std::in_place, token) {}
  Value(const Value& other) { take_offer(other, calls::kCopied); }
  Value(Value&& other) noexcept { take_offer(other, calls::kMoved); }
  ~Value() { ++values_destroyed; }

  Weak self;
  std::optional<Payload> payload;

 private:
  void take_offer(const Value& source, calls::Mutation how) {
    refrace::detail::PayloadAccess::read(&*source.payload);
    if (Offer* offered = std::exchange(offer, nullptr)) {
      offered->taken = how;
      payload.emplace(Token{offered->token});
    }
  }
};

template <class Counts>
struct SharedCalls {
  using Strong = rt::Shared<Value<Counts>, Counts>;
  using Weak = Strong::Weak;
  using Box = rt::Box<Value<Counts>>;

  static bool make_cyclic(Destination to, std::uint64_t token) {
    bool was_dead = false;
    put(to, Strong::new_cyclic([&](const Weak& weak) {
          was_dead = !weak.upgrade() && weak.strong_count() == 0;
          return Value<Counts>(Token{token}, weak);
        }));
    return was_dead;
  }

  static calls::Mutation make_mut(void* strong, std::uint64_t token) {
    Offer offered{token};
    offer = &offered;
    Value<Counts>& value = as<Strong>(strong).make_mut();
    offer = nullptr;
    if (offered.taken == calls::kInPlace) value.payload.emplace(Token{token});
    return offered.taken;
  }

  static bool into_inner(void* strong, bool& destroyed) {
    const unsigned before = values_destroyed;
    const bool taken = std::move(as<Strong>(strong)).into_inner().has_value();
    destroyed = values_destroyed != before;
    return taken;
  }

  static bool through_raw(void* storage) {
    auto& strong = as<Strong>(storage);
    const Value<Counts>* value = strong.get();
    const Value<Counts>* raw = std::move(strong).into_raw();
    strong = Strong::from_raw(raw);
    return raw == value;
  }

  static constexpr calls::SharedValues kValueCalls = {
      .make_cyclic = make_cyclic,
      .make_mut = make_mut,
      .try_unwrap = [](void* strong) { return as<Strong>(strong).try_unwrap().has_value(); },
      .into_inner = into_inner,
      .through_raw = through_raw,
      .weak_through_raw =
          [](void* weak) { as<Weak>(weak) = Weak::from_raw(std::move(as<Weak>(weak)).into_raw()); },
      .ptr_eq = [](const void* a, const void* b) { return as<Strong>(a).ptr_eq(as<Strong>(b)); },
      .weak_ptr_eq = [](const void* a, const void* b) { return as<Weak>(a).ptr_eq(as<Weak>(b)); },
      .weak_count = [](const void* strong) { return as<Strong>(strong).weak_count(); },
      .weak_count_of_weak = [](const void* weak) { return as<Weak>(weak).weak_count(); },
      .strong_count_of_weak = [](const void* weak) { return as<Weak>(weak).strong_count(); },
  };

  static constexpr calls::Boxes kBoxCalls = {
      .make = [](Destination to, std::uint64_t token) { put(to, Box::make(Token{token})); },
      .clone =
          [](Destination to, const void* source, std::uint64_t token) {
            Offer offered{token};
            offer = &offered;
            put(to, as<Box>(source).clone());
            offer = nullptr;
          },
      .through_raw =
          [](void* box) { as<Box>(box) = Box::from_raw(std::move(as<Box>(box)).into_raw()); },
      .payload = [](const void* box) -> const void* {
        return as<Box>(box) ? &*as<Box>(box)->payload : nullptr;
      },
  };

  // It has no copy, which declare_handle() would ask for.
  static constexpr refrace::detail::ErasedType kBoxType = {
      .size = sizeof(Box),
      .alignment = alignof(Box),
      .construct = [](void* storage) { ::new (storage) Box(); },
      .destroy = [](void* storage) { as<Box>(storage).~Box(); },
      .copy = nullptr,
      .move = [](Destination to, void* source) { put(to, std::move(as<Box>(source))); },
      .reset = [](void* storage) { as<Box>(storage).reset(); },
  };

  static void declare() {
    declare_calls<kValueCalls>("shared_values");
    refrace_declare_type("Box", &kBoxType);
    declare_calls<kBoxCalls>("boxes");
  }
};

// Each member of a ring is held as its base, so the wide handles are generated too.
template <class Counts>
struct SharedLinks {
  struct Link;
  using Strong = rt::Shared<rt::Dyn<Link>, Counts>;
  using Weak = Strong::Weak;
  struct Link {
    mutable std::mutex mutex;
    mutable Strong next;
  };
  struct Member : Link {
    explicit Member(Token token) : payload(token) {}
    Payload payload;
  };

  static Strong make(Token token) { return rt::Shared<Member, Counts>::make(token); }
  static Weak downgrade(const Strong& strong) { return strong.downgrade(); }
  static Strong upgrade(const Weak& weak) { return weak.upgrade(); }
  static Strong next(const Strong& from) {
    const std::lock_guard lock(from->mutex);
    return from->next;
  }
  // The old one goes with the argument, after the lock.
  static void set_next(const Strong& from, Strong to) {
    const std::lock_guard lock(from->mutex);
    std::swap(from->next, to);
  }
};

// The general capabilities that Arc and Rc share. `Counts` picks one, with the given limits.
template <template <class> class Counts>
struct SharedAdapter {
  using Calls = SharedCalls<Counts<Config>>;
  using Strong = Calls::Strong;
  using Weak = Calls::Weak;

  struct Process {
    Process() { install_fatal_handler(); }
  };

  static constexpr bool keeps_on_self_move = true;

  static Strong make(Token token) { return Strong::make(token); }
  static const Payload& payload(const Strong& strong) { return *strong->payload; }
  static bool unique(Strong& strong) { return strong.get_mut() != nullptr; }
  static long use_count(const Strong& strong) { return static_cast<long>(strong.strong_count()); }
  static Weak downgrade(const Strong& strong) { return strong.downgrade(); }
  static Strong upgrade(const Weak& weak) { return weak.upgrade(); }

  static void declare_extensions() {
    Calls::declare();
    LimitCalls<Counter>::declare();
    Ring<SharedLinks<Counts<Config>>>::declare();
  }

 private:
  struct Counter {
    using Shared = rt::Shared<int, Counts<LowLimits>>;
    using Unowned = void;

    Shared upgrade() const { return weak.upgrade(); }
    Shared::Weak downgrade() const { return strong.downgrade(); }

    Shared strong = Shared::make();
    Shared::Weak weak = downgrade();
  };
};

}  // namespace under_test
