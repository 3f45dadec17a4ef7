// The element that refrace puts into a container. See docs/operations.md.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>  // the cheapest header that declares std::hash
#include <refrace/detail/declared/abi.hpp>

namespace refrace {

// Each copy has a serial number, which a move or a memcpy takes along. Its accesses are plain ones,
// so the race check and the sanitizers see them.
class Item {
 public:
  constexpr Item() noexcept = default;
  Item(const Item& other) noexcept : word_(refrace_item_copied(other.live_word())) {}
  Item(Item&& other) noexcept : word_(other.take()) {}
  Item& operator=(const Item& other) noexcept {
    if (this != &other) replace(refrace_item_copied(other.live_word()));
    return *this;
  }
  Item& operator=(Item&& other) noexcept {
    replace(other.take());
    return *this;
  }
  ~Item() {
    const std::uint64_t last = word();
    refrace_item_destroyed(last);
    word_ = detail::kDestroyedItem | (last & detail::kItemIdBits);
  }

  // 0 when empty.
  int id() const noexcept { return static_cast<int>(live_word() & detail::kItemIdBits); }

  friend bool operator==(const Item& a, const Item& b) noexcept { return a.id() == b.id(); }
  friend bool operator!=(const Item& a, const Item& b) noexcept { return a.id() != b.id(); }
  friend bool operator<(const Item& a, const Item& b) noexcept { return a.id() < b.id(); }
  friend bool operator>(const Item& a, const Item& b) noexcept { return a.id() > b.id(); }
  friend bool operator<=(const Item& a, const Item& b) noexcept { return a.id() <= b.id(); }
  friend bool operator>=(const Item& a, const Item& b) noexcept { return a.id() >= b.id(); }

 private:
  friend struct detail::ItemAccess;

  std::uint64_t word() const noexcept {
    refrace_strict_read(this);
    return word_;
  }
  std::uint64_t live_word() const noexcept {
    const std::uint64_t read = word();
    refrace_item_used(read);
    return read;
  }
  std::uint64_t take() noexcept {
    const std::uint64_t taken = live_word();
    word_ = 0;
    return taken;
  }
  void replace(std::uint64_t next) noexcept {
    refrace_item_destroyed(live_word());
    word_ = next;
  }

  alignas(8) std::uint64_t word_ = 0;
};

namespace detail {
struct ItemAccess {
  static Item with_word(std::uint64_t word) {
    Item item;
    item.word_ = word;
    return item;
  }
  // What an item stands for: data elsewhere, which its container must publish along with it.
  static std::uint64_t& contents(int id) {
    static std::uint64_t all[kLargestId + 1];
    return all[id];
  }
  static void write_contents(int id) { contents(id) = 1; }
  static std::uint64_t read_contents(int id) {
    refrace_strict_read(&contents(id));
    return contents(id);
  }
};
}  // namespace detail
}  // namespace refrace

template <>
struct std::hash<refrace::Item> {
  std::size_t operator()(const refrace::Item& item) const noexcept {
    return static_cast<std::size_t>(item.id());
  }
};
