// Correct parts that the adapters share, so that each file shows only its own design and fault.
#pragma once

#include <atomic>
#include <refrace/target.hpp>

namespace faults {

using refrace::Payload;
using refrace::Token;

inline constexpr auto kRelaxed = std::memory_order_relaxed;
inline constexpr auto kAcquire = std::memory_order_acquire;
inline constexpr auto kRelease = std::memory_order_release;
inline constexpr auto kAcqRel = std::memory_order_acq_rel;

template <class T>
struct Calls {
  static void retain(T* x) { x->retain(); }
  static void release(T* x) { x->release(); }
  static void retain_weak(T* x) { x->retain_weak(); }
  static void release_weak(T* x) { x->release_weak(); }
};

template <class T>
using Ref = refrace::Handle<T, Calls<T>::retain, Calls<T>::release>;
template <class T>
using WeakRef = refrace::Handle<T, Calls<T>::retain_weak, Calls<T>::release_weak>;

// The adapter of a T that is a Payload, and is born with one reference.
template <class T>
struct Intrusive {
  using Strong = Ref<T>;
  static Strong make(Token token) { return Strong(new T(token)); }
};

// The adapter of a control block T, which has payload(), try_retain() and downgrade().
template <class T>
struct WithWeak : Intrusive<T> {
  using Weak = WeakRef<T>;
  static Payload& payload(const Ref<T>& strong) { return strong->payload(); }
  static Weak downgrade(const Ref<T>& strong) {
    strong->downgrade();
    return Weak(strong.get());
  }
  static Ref<T> upgrade(const Weak& weak) {
    return weak->try_retain() ? Ref<T>(weak.get()) : Ref<T>();
  }
};

// Starts at one.
class Count {
 public:
  // Relaxed: the caller has a reference, which whoever gave it has already published.
  void increment() { value_.fetch_add(1, kRelaxed); }
  // Whether this was the last. Each decrement pairs with the later ones, and with load().
  bool decrement() { return value_.fetch_sub(1, kAcqRel) == 1; }
  bool increment_unless_zero() {
    // Relaxed: the count alone decides, and the later decrement orders this owner's accesses.
    long seen = value_.load(kRelaxed);
    while (seen != 0 && !value_.compare_exchange_weak(seen, seen + 1, kRelaxed)) {
    }
    return seen != 0;
  }
  // Acquire: pairs with decrement().
  long load() const { return value_.load(kAcquire); }

 private:
  std::atomic<long> value_{1};
};

// An intrusively counted object, for the adapters whose subject is a cell.
struct Counted : Payload {
  using Payload::Payload;
  void retain() { count.increment(); }
  void release() {
    if (count.decrement()) delete this;
  }

  Count count;
};

// Room for a Payload that dies before the block around it.
class Storage {
 public:
  explicit Storage(Token token) : payload_(token) {}
  ~Storage() {}  // a union member is not destroyed implicitly, which rules out `= default`
  Payload& payload() { return payload_; }
  void destroy_payload() { payload_.~Payload(); }

 private:
  union {
    Payload payload_;
  };
};

// Spins with no yield and no pause.
class SpinLock {
 public:
  // Acquire: pairs with unlock().
  void lock() {
    while (held_.exchange(true, kAcquire)) {
    }
  }
  // Release: pairs with lock().
  void unlock() { held_.store(false, kRelease); }

 private:
  std::atomic<bool> held_{false};
};

// As std::lock_guard, whose header takes longer to compile than most of these adapters.
template <class Lock>
class Guard {
 public:
  explicit Guard(Lock& lock) : lock_(lock) { lock_.lock(); }
  Guard(const Guard&) = delete;
  Guard& operator=(const Guard&) = delete;
  ~Guard() { lock_.unlock(); }

 private:
  Lock& lock_;
};

}  // namespace faults
