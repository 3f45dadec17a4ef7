// The operations that every adapter gets, one or more for each capability.
#pragma once

#include <refrace/bench/calls.hpp>
#include <refrace/bench/declare.hpp>
#include <refrace/bench/slot_scenes.hpp>
#include <refrace/detail/bind.hpp>

namespace refrace::detail {
REFRACE_FIND_FUNCTION(declare_benchmarks, );
REFRACE_FIND_FLAG(confined);
}  // namespace refrace::detail

namespace refrace::bench {

// A scene's type is only completed if it is declared, so it may use members that `A` lacks.
template <class A>
struct Scenes {
  using Strong = typename A::Strong;

  static Strong make() { return A::make(Token{1}); }
  // The handle stays in registers, as it would in real code.
  static void use(const Strong& strong) { keep(static_cast<bool>(strong)); }
  static const void* key() { return reinterpret_cast<const void*>(std::uintptr_t{8}); }

  // Writers take turns between two objects, since storing what is there already may be a shortcut.
  struct TwoValues {
    Strong values[2] = {make(), make()};
    unsigned turn = 0;
    const Strong& next() { return values[turn ^= 1]; }
  };

  struct MakeDrop : Unshared {
    void operator()() {
      const Strong strong = make();
      keep(detail::payload_address<A>(&strong));
    }
  };

  struct CloneDrop {
    Strong object = make();
    void operator()() { use(Strong(object)); }
  };

  struct Unique : Unshared {
    Strong object = make();
    void operator()() { keep(static_cast<bool>(A::unique(object))); }
  };

  struct SoleStrong {
    Strong object = make();
    void operator()() { keep(static_cast<bool>(A::sole_strong(object))); }
  };

  struct UseCount {
    Strong object = make();
    void operator()() { keep(static_cast<long>(A::use_count(object))); }
  };

  struct DowngradeDrop {
    Strong object = make();
    void operator()() {
      const typename A::Weak weak = A::downgrade(object);
      keep(&weak);
    }
  };

  struct UpgradeDrop {
    Strong object = make();
    typename A::Weak weak = A::downgrade(object);
    void operator()() { use(A::upgrade(weak)); }
  };

  struct MakeDowngradeDrop : Unshared {
    void operator()() {
      const Strong strong = make();
      const typename A::Weak weak = A::downgrade(strong);
      keep(&weak);
    }
  };

  struct LoadDrop {
    Common<typename A::Slot> slot;
    LoadDrop() { A::store(*slot, make()); }
    void operator()() { use(A::load(*slot)); }
  };

  struct Store : TwoValues {
    Common<typename A::Slot> slot;
    void operator()() { A::store(*slot, Strong(this->next())); }
  };

  struct ExchangeDrop : TwoValues {
    Common<typename A::Slot> slot;
    void operator()() { use(A::exchange(*slot, Strong(this->next()))); }
  };

  struct LoadWeakDrop {
    Strong object = make();
    Common<typename A::WeakSlot> slot;
    LoadWeakDrop() { A::store_weak(*slot, object); }
    void operator()() { use(A::load_weak(*slot)); }
  };

  struct StoreWeak : TwoValues {
    Common<typename A::WeakSlot> slot;
    void operator()() { A::store_weak(*slot, this->next()); }
  };

  struct GetAssociatedDrop {
    Strong owner = make();
    GetAssociatedDrop() { A::set_associated(owner, key(), make()); }
    void operator()() { use(A::get_associated(owner, key())); }
  };

  struct SetAssociated : TwoValues {
    Strong owner = make();
    void operator()() { A::set_associated(owner, key(), Strong(this->next())); }
  };

  struct MakeAssociateDrop : Unshared {
    Strong value = make();
    void operator()() { A::set_associated(make(), key(), Strong(value)); }
  };
};

template <class A>
void in_process(void (*body)(void*), void* argument) {
  if constexpr (detail::fits<detail::TypeCalled_Process, A>) {
    [[maybe_unused]] typename A::Process process{};
    body(argument);
  } else {
    body(argument);
  }
}

template <class A>
void in_thread(void (*body)(void*), void* argument) {
  const auto work = [&] {
    body(argument);
    if constexpr (detail::fits<detail::Call_collect, A>) A::collect();
  };
  if constexpr (detail::fits<detail::TypeCalled_Thread, A>) {
    [[maybe_unused]] typename A::Thread thread{};
    work();
  } else {
    work();
  }
}

template <class A>
void declare_for_pointers() {
  using namespace detail;  // for its tests of members
  using S = Scenes<A>;
  bench::declare<typename S::MakeDrop>("make_drop");
  bench::declare<typename S::CloneDrop>("clone_drop");
  if constexpr (names_unique<A>) bench::declare<typename S::Unique>("unique");
  if constexpr (names_sole_strong<A>) bench::declare<typename S::SoleStrong>("sole_strong");
  if constexpr (names_use_count<A>) bench::declare<typename S::UseCount>("use_count");
  if constexpr (names_Weak<A>) {
    bench::declare<typename S::DowngradeDrop>("downgrade_drop");
    bench::declare<typename S::UpgradeDrop>("upgrade_drop");
    bench::declare<typename S::MakeDowngradeDrop>("make_downgrade_drop");
  }
  if constexpr (names_Slot<A>) {
    bench::declare<typename S::LoadDrop>("load_drop");
    bench::declare<typename S::Store>("store");
  }
  if constexpr (names_exchange<A>) bench::declare<typename S::ExchangeDrop>("exchange_drop");
  SlotScenes<A, S>::declare_all();
  if constexpr (names_WeakSlot<A>) {
    bench::declare<typename S::LoadWeakDrop>("load_weak_drop");
    bench::declare<typename S::StoreWeak>("store_weak");
  }
  if constexpr (names_set_associated<A>) {
    bench::declare<typename S::GetAssociatedDrop>("get_associated_drop");
    bench::declare<typename S::SetAssociated>("set_associated");
    bench::declare<typename S::MakeAssociateDrop>("make_associate_drop");
  }
}

template <class A>
void declare_all(const char* name) {
  const Suite suite = {name, __VERSION__, detail::flag_confined<A>(), in_process<A>, in_thread<A>};
  refrace_bench_declare_suite(&suite);
  if constexpr (detail::names_make<A>) declare_for_pointers<A>();
  if constexpr (detail::names_operations<A>) declare_calls<A>();
  if constexpr (detail::names_declare_benchmarks<A>) A::declare_benchmarks();
}

}  // namespace refrace::bench
