// The hierarchy that families/classes.hpp describes, and the calls on it.
#pragma once

#include <algorithm>
#include <array>
#include <cstdlib>
#include <optional>

#include "instances.hpp"

namespace under_test {

inline constinit thread_local calls::Listener listener{};

template <Word Number>
Word numbered_method(Object* /*self*/, rt::Selector /*selector*/, Word /*argument*/) {
  return Number;
}

inline rt::Method method_numbered(unsigned number) {
  static constexpr auto kMethods = []<Word... Index>(std::index_sequence<Index...>) {
    return std::array<rt::Method, calls::kMethods>{numbered_method<Index + 1>...};
  }(std::make_index_sequence<calls::kMethods>());
  return kMethods[number - 1];
}

class Hierarchy {
 public:
  Hierarchy() {
    using namespace calls;
    for (unsigned i = 0; i < kSelectors; ++i) selectors_[i] = registry_.selector(selector_name(i));
    classes_[kRoot] = registry_.define({.name = "Root", .initialize = initialize, .context = this});
    classes_[kMid] = registry_.define({.name = "Mid",
                                       .superclass = classes_[kRoot],
                                       .resolve_instance = resolve<0>,
                                       .resolve_class = resolve<kClasses>,
                                       .context = this});
    classes_[kLeaf] =
        registry_.define({.name = "Leaf",
                          .superclass = classes_[kMid],
                          .forward_instance = [](Object* self, rt::Selector) { return self; },
                          .context = this});
    classes_[kFork] =
        registry_.define({.name = "Fork",
                          .superclass = classes_[kRoot],
                          .class_methods = kInitializeMethod,
                          .forward_instance = [](Object* self, rt::Selector) -> Object* {
                            return R::class_of(self)->superclass;
                          },
                          .context = this});
    for (unsigned index = 0; index < kUnboundTag && !tag_; ++index) {
      if (registry_.bind_tagged(index, classes_[kLeaf])) tag_ = index;
    }
  }

  bool has_tagged() const { return tag_.has_value(); }

  std::int64_t send(unsigned receiver, unsigned selector, bool super, bool& forwarded) {
    const R::Strong x = receiver_for(receiver);
    const rt::Class* own = R::class_of(x.get());
    // Any class will do for a receiver that has none.
    const rt::Call call =
        super ? R::lookup_super(x.get(), own != nullptr ? own : classes_[calls::kRoot],
                                selectors_[selector])
              : R::lookup(x.get(), selectors_[selector]);
    forwarded = call.receiver != x.get();
    if (own != nullptr) check_initialized(own->non_meta);
    return result_of(call);
  }

  bool is_a(unsigned receiver, calls::Side side, bool exactly) {
    const R::Strong x = receiver_for(receiver);
    return exactly ? R::is_member_of(x.get(), at(side)) : R::is_kind_of(x.get(), at(side));
  }

  bool add_method(calls::Side side, unsigned selector, unsigned method) {
    return registry_.add_method(at(side), selectors_[selector], method_numbered(method));
  }

  unsigned replace_method(calls::Side side, unsigned selector, unsigned method) {
    const rt::Method old =
        registry_.replace_method(at(side), selectors_[selector], method_numbered(method));
    return old != nullptr ? old(nullptr, nullptr, 0) : 0;
  }

  // A method number of 0 leaves that side out.
  void add_category(calls::Side cls, unsigned selector, unsigned method, unsigned class_method) {
    const rt::MethodSpec spec{selectors_[selector],
                              method_numbered(std::max(method, class_method))};
    registry_.add_category(at(cls), {.methods = {&spec, method != 0 ? 1U : 0U},
                                     .class_methods = {&spec, class_method != 0 ? 1U : 0U},
                                     .load = load});
  }

  bool add_subclass(calls::Side parent) {
    rt::Class* cls = registry_.define({.name = "Sub", .superclass = at(parent), .load = load});
    return R::is_kind_of(cls, at(parent)->isa) && !R::is_kind_of(cls, cls) &&
           R::is_member_of(cls->isa, at(calls::kRootMeta)) &&
           registry_.selector(selector_name(parent)) == selectors_[parent] &&
           registry_.selector("hash") == &rt::selectors::kHash;
  }

  bool set_forward_handler(bool installed) {
    constexpr rt::Method kHandler = numbered_method<static_cast<Word>(calls::kHandled)>;
    return registry_.set_forward_handler(installed ? kHandler : nullptr) == kHandler;
  }

 private:
  static constexpr unsigned kUnboundTag = rt::kTaggedClasses - 1;

  static std::string_view selector_name(unsigned index) {
    return std::string_view("abcdefgh").substr(index, 1);
  }
  static Hierarchy& of(const rt::Class* cls) { return *static_cast<Hierarchy*>(cls->context); }

  rt::Class* at(unsigned side) const {
    return side < calls::kClasses ? classes_[side] : classes_[side - calls::kClasses]->isa;
  }

  calls::Side side_of(const rt::Class* cls) const {
    return static_cast<calls::Side>(std::ranges::find(classes_, cls) - classes_.begin());
  }

  R::Strong receiver_for(unsigned receiver) {
    if (receiver < calls::kClasses) return R::Strong::adopt(R::new_object(classes_[receiver]));
    if (receiver < calls::kMetaclass)
      return R::Strong::retain(classes_[receiver - calls::kClasses]);
    if (receiver == calls::kMetaclass) return R::Strong::retain(at(calls::kLeafMeta));
    if (receiver == calls::kNil) return {};
    return R::Strong::retain(rt::make_tagged(receiver == calls::kTagged ? *tag_ : kUnboundTag, 1));
  }

  // Plain reads of what `initialize` wrote, for the race detector to judge.
  void check_initialized(const rt::Class* cls) const {
    for (; cls != nullptr; cls = cls->superclass) {
      if (!initialized_[side_of(cls)]) std::abort();
    }
  }

  static void initialize(rt::Class* cls) {
    Hierarchy& self = of(cls);
    const calls::Side side = self.side_of(cls);
    listener.initializing(listener.context, side);
    if (side == calls::kMid) R::send(self.classes_[calls::kLeaf], &rt::selectors::kHash);
    self.initialized_[side] = true;
    listener.initialized(listener.context, side);
  }

  // The same as Objective-C has it.
  static Word initialize_method(Object* cls, rt::Selector /*initialize*/, Word /*unused*/) {
    initialize(static_cast<rt::Class*>(cls));
    return 0;
  }
  static constexpr rt::MethodSpec kInitializeMethod[] = {
      {&rt::selectors::kInitialize, initialize_method}};

  template <unsigned FirstSide>
  static bool resolve(rt::Class* cls, rt::Selector /*selector*/) {
    listener.resolving(listener.context,
                       static_cast<calls::Side>(FirstSide + of(cls).side_of(cls)));
    return true;
  }

  static void load(rt::Class* /*cls*/) {
    listener.loading(listener.context);
    R::autorelease(R::alloc(bare_class));
    const R::PoolScope nested;
  }

  R::ClassRegistry registry_;
  std::array<rt::Class*, calls::kClasses> classes_{};
  std::array<rt::Selector, calls::kSelectors> selectors_{};
  std::array<std::uint64_t, calls::kClasses> initialized_{};
  std::optional<unsigned> tag_;
};

inline Hierarchy& heard_by(calls::Listener hearer, void* hierarchy) {
  listener = hearer;
  return as<Hierarchy>(hierarchy);
}

inline constexpr calls::Classes kClassCalls = {
    .has_tagged = [](void* hierarchy) { return as<Hierarchy>(hierarchy).has_tagged(); },
    .send =
        [](void* hierarchy, calls::Listener hearer, unsigned receiver, unsigned selector,
           bool super, bool& forwarded) {
          return heard_by(hearer, hierarchy).send(receiver, selector, super, forwarded);
        },
    .is_a = [](void* hierarchy, calls::Listener hearer, unsigned receiver, calls::Side side,
               bool exactly) { return heard_by(hearer, hierarchy).is_a(receiver, side, exactly); },
    .add_method =
        [](void* hierarchy, calls::Side side, unsigned selector, unsigned method) {
          return as<Hierarchy>(hierarchy).add_method(side, selector, method);
        },
    .replace_method =
        [](void* hierarchy, calls::Side side, unsigned selector, unsigned method) {
          return as<Hierarchy>(hierarchy).replace_method(side, selector, method);
        },
    .add_category =
        [](void* hierarchy, calls::Listener hearer, calls::Side cls, unsigned selector,
           unsigned method, unsigned class_method) {
          heard_by(hearer, hierarchy).add_category(cls, selector, method, class_method);
        },
    .add_subclass =
        [](void* hierarchy, calls::Listener hearer, calls::Side parent) {
          return heard_by(hearer, hierarchy).add_subclass(parent);
        },
    .set_forward_handler =
        [](void* hierarchy, bool installed) {
          return as<Hierarchy>(hierarchy).set_forward_handler(installed);
        },
};

}  // namespace under_test
