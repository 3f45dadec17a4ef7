#include "program/weakening.hpp"

#include <algorithm>
#include <limits>
#include <span>

#include "program/lines.hpp"

namespace refrace {
namespace {

constexpr std::string_view kOrderNames[] = {"relaxed", "consume", "acquire",
                                            "release", "acq_rel", "seq_cst"};
constexpr std::string_view kUseNames[] = {"load", "store", "update", "fence"};

template <class Enum>
Enum read_one_of(Line& line, std::span<const std::string_view> names) {
  std::string expected;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (line.accept(names[i])) return static_cast<Enum>(i);
    expected += (i == 0 ? "" : i + 1 == names.size() ? " or " : ", ") + shown(names[i]);
  }
  line.fail("expected " + expected);
}

}  // namespace

std::string_view name_of(Order order) { return kOrderNames[static_cast<std::size_t>(order)]; }
std::string_view name_of(Use use) { return kUseNames[static_cast<std::size_t>(use)]; }

std::vector<Order> weaker_orders(Use use, Order order) {
  std::vector<Order> weaker;
  // Compilers treat consume as acquire, so it is no step down.
  const Order written = order == Order::Consume ? Order::Acquire : order;
  for (const Order other : {Order::Relaxed, Order::Acquire, Order::Release, Order::AcqRel}) {
    const bool may_acquire = acquires(written) && use != Use::Store;
    const bool may_release = releases(written) && use != Use::Load;
    if (other != written && (may_acquire || !acquires(other)) &&
        (may_release || !releases(other))) {
      weaker.push_back(other);
    }
  }
  return weaker;
}

Weakening read_weakening(Line& line) {
  SourceSite site;
  site.file = line.word("the source file");
  line.expect(":");
  site.line = line.number("the line", 1, std::numeric_limits<std::uint32_t>::max());
  site.use = read_one_of<Use>(line, kUseNames);
  site.order = read_one_of<Order>(line, kOrderNames);
  line.expect("to");
  const auto to = read_one_of<Order>(line, kOrderNames);
  if (std::ranges::count(weaker_orders(site.use, site.order), to) == 0) {
    line.fail(shown(name_of(to)) + " is not a weaker order than " + shown(name_of(site.order)) +
              " for " + shown(name_of(site.use)));
  }
  return {site, to};
}

}  // namespace refrace
