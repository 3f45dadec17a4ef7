// The object runtime as it ships, with nothing between it and the benchmark. REFRACE_VARIANT is
// LockFree or Spinlock.
#include <refrace/runtime/bridge.hpp>
#include <refrace/runtime/runtime.hpp>
#include <refrace/target.hpp>

namespace {

namespace rt = refrace::rt;
using refrace::Payload;
using refrace::bench::keep;
using Config = rt::REFRACE_VARIANT;
using R = rt::Runtime<Config>;
using Bridge = rt::Bridge<Config>;

struct Classes {
  Classes() {
    the = this;
    registry.add_method(base, answer,
                        [](rt::Object*, rt::Selector, std::uintptr_t word) { return word; });
  }

  static inline Classes* the = nullptr;
  R::ClassRegistry registry;
  rt::TypeRegistry<Config> types{registry};
  rt::Class* base = registry.define_for<Payload>("Base");
  rt::Class* derived = registry.define({.name = "Derived", .superclass = base});
  rt::Selector answer = registry.selector("answer");
  rt::TypeId native =
      types.register_type({.name = "Native", .bridged_class = nullptr, .hash = address_of});

 private:
  static std::uintptr_t address_of(rt::Object* x) { return rt::to_word(x); }
};

R::Strong make_instance(rt::Class* cls = Classes::the->base) {
  return R::Strong::make<Payload>(cls, refrace::Token{1});
}

struct SideTableCloneDrop {
  R::Strong object = make_instance();
  R::Weak forms_the_table{object};
  void operator()() { keep(R::Strong(object).get()); }
};

struct UnownedLoadDrop {
  R::Strong object = make_instance();
  R::Unowned unowned{object};
  void operator()() { keep(unowned.load().get()); }
};

struct PoolPushPop : refrace::bench::Unshared {
  void operator()() { const R::PoolScope pool; }
};

template <int Count>
struct Autorelease {
  R::Strong object = make_instance();
  void operator()() {
    const R::PoolScope pool;
    for (int i = 0; i < Count; ++i) keep(R::autorelease(R::retain(object.get())));
  }
};

struct Handoff {
  R::Strong object = make_instance();
  void operator()() {
    rt::Object* returned = R::autorelease_return_value(R::retain(object.get()));
    R::release(R::retain_autoreleased_return_value(returned));
  }
};

// The method is inherited, and its answer cached.
struct Send {
  R::Strong object = make_instance(Classes::the->derived);
  rt::Selector selector = Classes::the->answer;
  void operator()() { keep(R::send(object.get(), selector)); }
};

struct Native {
  static R::Strong create() {
    return Bridge::bridge_transfer(Classes::the->types.create(Classes::the->native));
  }
  R::Strong object = create();
};

struct CfCreateRelease : refrace::bench::Unshared {
  void operator()() { keep(Native::create().get()); }
};

struct BridgeRoundTrip : Native {
  void operator()() { Bridge::cf_release(Bridge::bridge_retained(object)); }
};

struct SendToNative : Native {
  void operator()() { keep(R::send(object.get(), &rt::selectors::kHash)); }
};

struct CfHashForeign {
  R::Strong object = make_instance();
  void operator()() { keep(Bridge::cf_hash(object.get())); }
};

struct ObjectRuntime {
  using Strong = R::Strong;
  using Weak = R::Weak;
  using Slot = R::Slot;
  using WeakSlot = R::Weak;
  using Process = Classes;

  static Strong make(refrace::Token /*token*/) { return make_instance(); }
  static Payload& payload(const Strong& strong) { return strong.as<Payload>(); }
  static bool unique(Strong& strong) { return strong.is_unique(); }
  static std::size_t use_count(const Strong& strong) { return strong.retain_count(); }

  static Weak downgrade(const Strong& strong) { return Weak(strong); }
  static Strong upgrade(const Weak& weak) { return weak.load(); }

  static Strong load(Slot& slot) { return slot.load(); }
  static void store(Slot& slot, Strong value) { slot.store(std::move(value)); }
  static Strong exchange(Slot& slot, Strong value) { return slot.exchange(std::move(value)); }

  static Strong load_weak(WeakSlot& slot) { return slot.load(); }
  static void store_weak(WeakSlot& slot, const Strong& value) { slot.store(value); }

  static void set_associated(const Strong& owner, const void* key, const Strong& value) {
    R::set_associated(owner.get(), key, value.get(), rt::Policy::Retain);
  }
  static Strong get_associated(const Strong& owner, const void* key) {
    return Strong::adopt(R::get_associated_retained(owner.get(), key));
  }

  static void declare_benchmarks() {
    using refrace::bench::declare;
    declare<SideTableCloneDrop>("side_table_clone_drop");
    declare<UnownedLoadDrop>("unowned_load_drop");
    declare<PoolPushPop>("pool_push_pop");
    declare<Autorelease<1>>("pool_of_1");
    declare<Autorelease<100>>("pool_of_100");
    declare<Handoff>("handoff");
    declare<Send>("send");
    declare<SendToNative>("send_to_native");
    declare<CfCreateRelease>("cf_create_release");
    declare<BridgeRoundTrip>("bridge_round_trip");
    declare<CfHashForeign>("cf_hash_foreign");
  }
};

}  // namespace

REFRACE_TARGET(ObjectRuntime, Config::kLockFree ? "runtime-lockfree" : "runtime-spinlock");
