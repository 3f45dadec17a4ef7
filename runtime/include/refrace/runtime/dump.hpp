// An object's counts and side table as text, for a log or a debugger.
#pragma once

#include <cstdint>
#include <string>

#include <refrace/runtime/messages.hpp>
#include <refrace/runtime/objects.hpp>
#include <refrace/runtime/ownership.hpp>

namespace refrace::rt {

template <class C>
class Dump {
 public:
  // The object's memory must still be held. The counts are the stored ones, with the implicit
  // unowned and weak counts in them, and agree with each other only when nothing races this.
  static std::string dump(Object* x) {
    if (x == nullptr) return "nil";
    const Class* cls = Messages<C>::class_of(x);
    std::string text;
    detail::describe_by_address(cls != nullptr ? cls->name : "Tagged", x, to_word(&text));
    const Object* counted = Ownership<C>::counted_part(x);
    if (counted == nullptr || Objects<C>::is_immortal(counted)) return text + " immortal";

    constexpr const char* kStates[] = {" live", " dying", " destroyed", " freed"};
    const detail::Counts counts = Counting::read(counted);
    text += kStates[static_cast<int>(counts.state())];
    text += ", strong " + std::to_string(counts.strong());
    text += ", unowned " + std::to_string(counts.unowned());
    if (const detail::SideTable* table = Counting::side_table(counted)) {
      const std::uint64_t weak = detail::WeakWord::count(detail::Sync<C>::read(table->weak));
      text += ", weak " + std::to_string(weak) + ", in a side table";
    } else {
      text += ", inline";
    }
    return Counting::has_associations(counted) ? text + ", associations" : text;
  }

 private:
  using Counting = detail::Counting<C>;
};

}  // namespace refrace::rt
