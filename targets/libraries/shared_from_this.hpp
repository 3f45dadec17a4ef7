// For the libraries that spell shared_ptr, weak_ptr and enable_shared_from_this as std does.
#pragma once

#include <refrace/target.hpp>

// Converting a pointer to this base reads the object's vtable, so the object must be alive.
struct VirtualBase {
  virtual ~VirtualBase() = default;
};

template <template <class> class SharedPtr, template <class> class WeakPtr,
          template <class> class FromThis>
struct SharedFromThis {
  // The Payload is the last base, so the one before it is still whole while the script runs.
  struct Node : virtual VirtualBase, FromThis<Node>, refrace::Payload {
    explicit Node(refrace::Token token) : Payload(token) {}
  };
  using Strong = SharedPtr<Node>;
  using Weak = WeakPtr<Node>;

  static constexpr bool keeps_on_self_move = true;
  static constexpr bool survives_bad_alloc = true;

  static Weak downgrade(const Strong& strong) { return strong; }
  static Strong upgrade(const Weak& weak) { return weak.lock(); }
  static long use_count(const Strong& strong) { return strong.use_count(); }

  static Strong upgrade_converted(const Weak& weak) {
    const WeakPtr<VirtualBase> base = weak;
    return dynamic_pointer_cast<Node>(base.lock());
  }
  static Weak weak_this(refrace::Payload& payload) {
    return static_cast<Node&>(payload).weak_from_this();
  }
};
