// Calls with an argument that names nothing.
#pragma once

#include "bridge_calls.hpp"

namespace under_test {

// Returns whether the call gave something.
inline bool make_mistake(calls::Mistake mistake) {
  using calls::Mistake;
  switch (mistake) {
    case Mistake::SetOnNil:
      R::set_associated(nullptr, nullptr, bare_class, rt::Policy::Retain);
      break;
    case Mistake::RemoveFromNil:
      R::set_associated(nullptr, nullptr, nullptr, rt::Policy::Retain);
      R::remove_all_associated(nullptr);
      break;
    case Mistake::PolicyOnNil:
      R::set_associated(nullptr, nullptr, bare_class, rt::Policy{2});
      break;
    case Mistake::GetFromNil:
      return R::get_associated(nullptr, nullptr) != nullptr ||
             R::get_associated_retained(nullptr, nullptr) != nullptr;
    case Mistake::CountNil:
      return R::retain_count(R::retain(nullptr)) != 0 || R::is_unique(nullptr) ||
             R::unowned_load(nullptr) != nullptr;
    case Mistake::AllocNil:
      return R::alloc(nullptr) != nullptr;
    case Mistake::NullMethod:
      return R::ClassRegistry().add_method(bare_class, &rt::selectors::kInit, nullptr);
    case Mistake::ReleaseImplicitUnowned:
      R::unowned_release(R::Strong::adopt(R::alloc(bare_class)).get());
      break;
    case Mistake::CfRetainNull:
      return Bridge::cf_retain(nullptr) != nullptr;
    case Mistake::CfDescribeNull:
      return Bridge::cf_describe(nullptr).has_value();
  }
  return false;
}

inline constexpr calls::Mistakes kMistakeCalls = {.make = [](calls::Mistake mistake) {
  return result_of([mistake] { return make_mistake(mistake); });
}};

}  // namespace under_test
