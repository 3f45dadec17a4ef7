// Memory orders, and the change to one of them that `audit` tries.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace refrace {

class Line;

// The values of std::memory_order, which compilers pass to the hooks.
enum class Order : std::uint8_t { Relaxed, Consume, Acquire, Release, AcqRel, SeqCst };

constexpr bool acquires(Order order) { return order != Order::Relaxed && order != Order::Release; }
constexpr bool releases(Order order) { return order >= Order::Release; }

// What an order is given to. A compare-exchange has two: it is an update, or a load if it fails.
enum class Use : std::uint8_t { Load, Store, Update, Fence };

std::string_view name_of(Order order);
std::string_view name_of(Use use);

// The orders that are valid for this use and promise less, from the weakest up.
std::vector<Order> weaker_orders(Use use, Order order);

// Every atomic of one use and order on one source line, wherever it was inlined.
struct SourceSite {
  std::string file;  // without its folder, so that it means the same in another checkout
  std::uint32_t line = 0;
  Use use = Use::Load;
  Order order = Order::Relaxed;

  auto operator<=>(const SourceSite&) const = default;
};

struct Weakening {
  SourceSite site;
  Order to = Order::Relaxed;

  bool operator==(const Weakening&) const = default;
};

// What follows the word `weaken` in an .ops file: count.hpp:31 update acq_rel to release
Weakening read_weakening(Line& line);

}  // namespace refrace
