// A retain cycle, and weak references into it.
#pragma once

#include <mutex>
#include <refrace/runtime/box.hpp>
#include <span>

#include "declare.hpp"

namespace under_test {

// Links has the types Strong and Weak, and make, downgrade, upgrade, next and set_next.
template <class Links>
class Ring {
  using Strong = Links::Strong;
  using Weak = Links::Weak;

 public:
  ~Ring() { cut(0); }

  static void declare() {
    refrace::detail::declare_cell<Ring>("Ring");
    declare_calls<kCalls>("rings");
  }

 private:
  void tie(const std::uint64_t* tokens, std::uint32_t count) {
    auto members = rt::Box<Strong[]>::from_fn(
        count, [=](std::size_t i) { return Links::make(Token{tokens[i]}); });
    for (std::uint32_t i = 0; i < count; ++i) Links::set_next(members[i], members[(i + 1) % count]);
    auto weak = rt::Box<Weak[]>::from_fn(
        count, [&](std::size_t i) { return Links::downgrade(members[i]); });
    members.reset();
    const std::lock_guard lock(mutex_);
    members_ = std::move(weak);
  }

  std::span<const Weak> members() {
    const std::lock_guard lock(mutex_);
    return *members_;
  }

  std::int64_t cut(std::uint32_t link) {
    const std::span<const Weak> all = members();
    if (all.empty()) return calls::kUntied;
    if (const Strong from = Links::upgrade(all[link % all.size()])) Links::set_next(from, Strong());
    return 0;
  }

  std::int64_t walk() {
    const std::span<const Weak> all = members();
    if (all.empty()) return calls::kUntied;
    std::int64_t links = 0;
    for (Strong at = Links::upgrade(all[0]); at && links < std::ssize(all); ++links) {
      at = Links::next(at);
      if (!at) break;
    }
    return links;
  }

  static constexpr calls::Rings kCalls = {
      .tie = [](void* ring, const std::uint64_t* tokens,
                std::uint32_t count) { as<Ring>(ring).tie(tokens, count); },
      .cut = [](void* ring, std::uint32_t link) { return as<Ring>(ring).cut(link); },
      .walk = [](void* ring) { return as<Ring>(ring).walk(); },
  };

  std::mutex mutex_;  // publishes the members, and is never held across a call on one
  rt::Box<Weak[]> members_;
};

}  // namespace under_test
