// A holder and its guests, which are used only through the calls that clang emits.
#pragma once

#include <atomic>
#include <cstddef>

#include "object_calls.hpp"

// These are in runtime/objc, and come after config.hpp, which names the variant.
#include "accessors.hpp"
#include "blocks.hpp"

namespace under_test {

namespace objc = refrace::objc;

// Its `dealloc` is inherited, and is all that releases what it carries.
struct GuestFields {
  Object* carried;
  std::atomic<int> other_owners;  // of an overriding one
};

// As Instances, it lasts for the whole process, with its caches filled.
class GuestClasses {
 public:
  GuestClasses() {
    using namespace rt::selectors;
    static constexpr rt::MethodSpec kOfAll[] = {{&kDealloc, dealloc}, {&kCopy, copy}};
    static constexpr rt::MethodSpec kOverrides[] = {{&kRetain, retain}, {&kRelease, release}};
    base_ =
        classes_.define({.name = "Guest", .fields_size = sizeof(GuestFields), .methods = kOfAll});
    plain = classes_.define({.name = "Plain", .superclass = base_});
    overriding =
        classes_.define({.name = "Overriding", .superclass = base_, .methods = kOverrides});
    for (rt::Class* cls : {plain, overriding}) {
      Object instance{cls, {}};
      for (const rt::Selector each : {&kDealloc, &kCopy, &kRetain, &kRelease, &kAutorelease}) {
        R::lookup(&instance, each);
      }
    }
  }

  static inline rt::Class* plain = nullptr;
  static inline rt::Class* overriding = nullptr;

 private:
  static Word dealloc(Object* self, rt::Selector selector, Word /*unused*/) {
    objc_storeStrong(&rt::fields<GuestFields>(self).carried, nullptr);
    return R::lookup_super(self, base_, selector)();
  }
  static Word copy(Object* self, rt::Selector /*copy*/, Word /*unused*/) {
    return R::send(self, &rt::selectors::kRetain);
  }
  // Relaxed: the caller has a reference.
  static Word retain(Object* self, rt::Selector /*retain*/, Word /*unused*/) {
    rt::fields<GuestFields>(self).other_owners.fetch_add(1, std::memory_order_relaxed);
    return rt::to_word(self);
  }
  // Acquire and release: pairs with itself, so that every use comes before `dealloc`.
  static Word release(Object* self, rt::Selector /*release*/, Word /*unused*/) {
    const int others =
        rt::fields<GuestFields>(self).other_owners.fetch_sub(1, std::memory_order_acq_rel);
    return others == 0 ? R::send(self, &rt::selectors::kDealloc) : 0;
  }

  static inline rt::Class* base_ = nullptr;
  R::ClassRegistry classes_;
};

// What clang makes of a block that captures a __block variable with an object in it, under ARC.
struct GuestVariable {
  objc::SharedVariable head;
  objc::SharedVariableHelpers helpers;
  Object* guest;
};

struct GuestBlock {
  objc::BlockLiteral head;
  GuestVariable* variable;

  Object* guest() const {
    return reinterpret_cast<GuestVariable*>(variable->head.forwarding)->guest;
  }
};

// Consumes the guest, and returns +1.
inline Object* block_around(Object* guest) {
  static constexpr objc::BlockDescriptor kDescriptor = {
      0, sizeof(GuestBlock),
      [](void* to, const void* from) {
        _Block_object_assign(static_cast<void*>(&as<GuestBlock>(to).variable),
                             as<GuestBlock>(from).variable, objc::kCapturedVariable);
      },
      [](const void* block) {
        _Block_object_dispose(as<GuestBlock>(block).variable, objc::kCapturedVariable);
      }};
  GuestVariable variable = {{nullptr, &variable.head, objc::kHasHelpers, sizeof variable},
                            {[](void* to, void* from) {
                               as<GuestVariable>(to).guest =
                                   std::exchange(as<GuestVariable>(from).guest, nullptr);
                             },
                             [](void* moved) { objc_release(as<GuestVariable>(moved).guest); }},
                            guest};
  GuestBlock block = {{&_NSConcreteStackBlock, objc::kHasHelpers, 0, nullptr, &kDescriptor},
                      &variable};
  Object* copy = objc_retainBlock(reinterpret_cast<Object*>(&block));
  _Block_object_dispose(&variable, objc::kCapturedVariable);
  return copy;
}

class Holder {
 public:
  Holder() = default;
  Holder(const Holder&) = delete;
  Holder& operator=(const Holder&) = delete;
  ~Holder() {
    objc_setProperty_nonatomic(self_, nullptr, nullptr, kProperty);
    objc_release(self_);
  }

  void put(calls::Place place, calls::Guest kind, Object* carried) {
    Object* guest = carried != nullptr ? make_guest(kind, carried) : nullptr;
    if (place == calls::Place::Association) {
      R::set_associated(self_, nullptr, guest, rt::Policy::Retain);
    } else if (kind == calls::Guest::Plain) {
      objc_setProperty_atomic_copy(self_, nullptr, guest, kProperty);
    } else {
      objc_setProperty_atomic(self_, nullptr, guest, kProperty);
    }
    objc_release(guest);
  }

  // By way of a weak variable, which must give back the same kind of reference.
  Object* get(calls::Place place) {
    Object* weak = nullptr;
    objc_initWeak(&weak, place == calls::Place::Association
                             ? R::get_associated(self_, nullptr)
                             : objc_getProperty(self_, nullptr, kProperty, true));
    Object* guest = objc_loadWeakRetained(&weak);
    objc_destroyWeak(&weak);
    return guest;
  }

  static Object* unwrap(Object* guest) {
    if (guest == nullptr) return nullptr;
    const bool is_block = guest->isa == &_NSConcreteMallocBlock;
    Object* carrying = is_block ? reinterpret_cast<GuestBlock*>(guest)->guest() : guest;
    Object* carried = objc_retain(rt::fields<GuestFields>(carrying).carried);
    objc_release(guest);
    return carried;
  }

  std::int64_t synchronized(std::uint32_t depth) {
    bool right = objc_sync_enter(self_) == OBJC_SYNC_SUCCESS;
    // The inner exits come between the read and the write, and must not let anyone in.
    const std::int64_t old = fields().guarded;
    for (std::uint32_t i = 1; i < depth; ++i) right &= objc_sync_enter(self_) == OBJC_SYNC_SUCCESS;
    for (std::uint32_t i = 1; i < depth; ++i) right &= objc_sync_exit(self_) == OBJC_SYNC_SUCCESS;
    fields().guarded = old + 1;
    right &= objc_sync_exit(self_) == OBJC_SYNC_SUCCESS;
    return right && objc_sync_exit(self_) == OBJC_SYNC_NOT_OWNING_THREAD_ERROR ? old : -1;
  }

  void set_pair(std::int64_t both) {
    const std::int64_t pair[] = {both, both};
    objc_setPropertyStruct(fields().pair, pair, sizeof pair, true, false);
  }

  std::int64_t get_pair() {
    std::int64_t pair[2];
    objc_getPropertyStruct(pair, fields().pair, sizeof pair, true, false);
    return pair[0] == pair[1] ? pair[0] : -1;
  }

 private:
  struct Fields {
    Object* property;
    std::int64_t pair[2];
    std::int64_t guarded;
  };
  static constexpr std::ptrdiff_t kProperty = sizeof(Object) + offsetof(Fields, property);

  static Object* make_guest(calls::Guest kind, Object* carried) {
    rt::Class* cls =
        kind == calls::Guest::Overriding ? GuestClasses::overriding : GuestClasses::plain;
    Object* guest = R::alloc(cls);
    objc_storeStrong(&rt::fields<GuestFields>(guest).carried, carried);
    return kind == calls::Guest::Block ? block_around(guest) : guest;
  }

  Fields& fields() { return rt::fields<Fields>(self_); }

  Object* self_ = R::alloc(bare_class, sizeof(Fields));
};

inline constexpr calls::Holders kHolderCalls = {
    .put = [](void* holder, calls::Place place, calls::Guest guest,
              calls::Ref carried) { as<Holder>(holder).put(place, guest, object(carried)); },
    .get = [](void* holder, calls::Place place) -> calls::Ref {
      return as<Holder>(holder).get(place);
    },
    .unwrap = [](calls::Ref guest) -> calls::Ref { return Holder::unwrap(object(guest)); },
    .synchronized = [](void* holder,
                       std::uint32_t depth) { return as<Holder>(holder).synchronized(depth); },
    .set_pair = [](void* holder, std::int64_t both) { as<Holder>(holder).set_pair(both); },
    .get_pair = [](void* holder) { return as<Holder>(holder).get_pair(); },
};

}  // namespace under_test
